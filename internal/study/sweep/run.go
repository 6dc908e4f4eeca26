package sweep

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/emulate/pool"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// distinct leaves out each point that resolves to the same design as an earlier one.
func distinct(points []*point) []*point {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(points), func(p *point) bool {
		again := seen[p.hash]
		seen[p.hash] = true
		return again
	})
}

// missing returns the points that must run before all have a record.
func (f folder) missing(ctx context.Context, points []*point) ([]*point, error) {
	points = distinct(points)
	err := each(ctx, len(points), pool.Size, func(_ context.Context, i int) error {
		if _, found := f.read(points[i].hash); found {
			points[i] = nil
		}
		return nil
	})
	return slices.DeleteFunc(points, func(p *point) bool { return p == nil }), err
}

// run evaluates points and records each as it ends. It stops if a record cannot be written. The
// failures that another try might mend are not recorded but returned, by hash.
func (f folder) run(ctx context.Context, points []*point, progress func(units.Ratio)) (map[string]string, error) {
	var lock sync.Mutex
	var done units.Ratio
	mishaps := map[string]string{}
	// The pool bounds the cores and the memory. The spare point fills in while another waits for the disk.
	err := each(ctx, len(points), pool.Size+1, func(ctx context.Context, i int) error {
		var share units.Ratio
		advance := func(to units.Ratio) {
			lock.Lock()
			defer lock.Unlock()
			done, share = done+to-share, to
			progress(done / units.Ratio(len(points)))
		}
		defer advance(1)
		p := points[i]
		if _, found := f.read(p.hash); found { // another process has been here
			return nil
		}
		r, mishap := p.evaluate(ctx, advance)
		if mishap == nil {
			return f.write(r)
		}
		lock.Lock()
		defer lock.Unlock()
		mishaps[p.hash] = mishap.Error()
		return nil
	})
	return mishaps, err
}

// evaluate returns a point's record, or an error that is not the design's own doing.
func (p *point) evaluate(ctx context.Context, progress func(units.Ratio)) (record, error) {
	d, err := p.design()
	if err != nil {
		return record{}, err
	}
	d.Sweep = nil // or the result would say that it is ignored
	evaluate := opsemu.Runner{Progress: progress}.Run
	if p.modelOnly {
		evaluate = opsemu.Predict
	}
	result, err := evaluate(ctx, d)
	for _, in := range p.inputs {
		if err := in.unchanged(); err != nil {
			return record{}, err
		}
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable || err != nil && ctx.Err() != nil {
		return record{}, err
	} else if err != nil {
		if blamed, ok := err.(*fault.FileError); ok { // another file may reuse the record
			err = blamed.Err
		}
		return record{Format: format, Hash: p.hash, Failure: err.Error()}, nil
	}
	// The notes tell how this command came by the design, and another may reuse the record.
	result.WarningDetails = slices.DeleteFunc(result.WarningDetails, func(w fault.Warning) bool { return w.Kind == fault.KeyDropped })
	result.Warnings = result.WarningDetails.Texts()
	return record{Format: format, Hash: p.hash, Result: result}, nil
}
