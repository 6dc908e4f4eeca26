package report

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/present/show"
	"opsemu.example/opsemu/manifest"
)

// A browser is one tab, and all that it has asked for or complained of.
type browser struct {
	ctx    context.Context
	mutex  sync.Mutex
	events []string
}

func startBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed, so no browser can open the reports")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &browser{ctx: ctx}
	if err := chromedp.Listen(ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) hear(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Type != network.ResourceTypeDocument || !strings.HasSuffix(e.Request.URL, "/report.html") {
			b.events = append(b.events, "request: "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.events = append(b.events, "log: "+e.Entry.Text)
	case *runtime.EventConsoleAPICalled:
		b.events = append(b.events, fmt.Sprint("console: ", e.Type))
	case *runtime.EventExceptionThrown:
		b.events = append(b.events, "exception: "+e.ExceptionDetails.Text)
	}
}

// A view is what a browser made of a page.
type view struct {
	Plots    int      // that are large enough to read, and hold shapes
	Clipped  []string // texts that stick out of their plots
	Active   int      // elements that run or load something
	Overflow bool     // the page scrolls sideways, or a box could clip a table
	Broken   []string // numbers that lie on two lines
	Astray   []string // figures that neither lie under their heading nor bear it
	Unstuck  bool     // the head of a long table scrolls out of sight
	Links    []string
	Text     string
	events   []string
}

const inspect = `(() => {
	const box = e => e.getBoundingClientRect(), all = s => [...document.querySelectorAll(s)];
	const outside = (a, b) => a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1;
	const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
	for (let node; node = texts.nextNode();) {
		if (node.parentElement.closest('svg, pre')) continue;
		for (const number of node.data.matchAll(/\b\d[\d.,]*\d(e-\d+| [nµm]?s\b)?/g)) {
			const range = new Range();
			range.setStart(node, number.index);
			range.setEnd(node, number.index + number[0].length);
			if (new Set([...range.getClientRects()].map(r => r.top)).size > 1) broken.push(number[0]);
		}
	}
	const long = all('table').find(t => box(t).height > 400);
	if (long) scrollBy(0, box(long).top + 200);
	return {
		Broken: broken,
		Astray: all('td:not(.label)').filter(td => {
			const th = td.closest('table').tHead.rows[0].cells[td.cellIndex];
			const spills = [...td.children].some(piece => box(piece).right > box(td).right + 8);
			return spills || getComputedStyle(td, '::before').content == 'none' && Math.abs(box(td).left - box(th).left) > 1;
		}).map(td => td.textContent),
		Unstuck: !!long && box(long.tHead).top < -1,
		Links: all('a').map(a => a.getAttribute('href')),
		Plots: all('figure svg').filter(s => box(s).width > 280 && box(s).height > 80 && s.querySelectorAll('path').length > 10).length,
		Clipped: all('svg text').filter(t => outside(box(t), box(t.ownerSVGElement))).map(t => t.textContent),
		Active: all('script, img, link, iframe, object').length,
		Overflow: all('html, body :has(> table)').some(e => getComputedStyle(e).overflowX != 'visible') ||
			document.documentElement.scrollWidth > document.documentElement.clientWidth,
		Text: document.body.innerText,
	};
})()`

func (b *browser) open(t *testing.T, page []byte, width int64) view {
	t.Helper()
	path := designtest.Write(t, "report.html", string(page))
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if err := chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate(address.String())); err != nil {
		t.Fatal(err)
	}
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[view](inspect))
	if err != nil {
		t.Fatal(err)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	v.events, b.events = b.events, nil
	return v
}

func TestReportsInABrowser(t *testing.T) {
	b := startBrowser(t)

	r := designtest.Run(t, delayLines, "contracts.loss_max=1e-3")
	r.Design.Name, r.Design.Conditions = markup, markup+"\x1b[2J\u009b\u202e"
	r.Warnings = []string{markup, strings.Repeat("Lost 1.23e-12 in 45.67 ns, and more. ", 30)}
	replay := replayed(t, "switch.fdl={lines: 1, step: 100ns}")
	replay.Design.Name = markup
	grid := gridOf(t, geometricTail, "traffic.load=0.1,0.3,0.5", "switch.fdl.lines=1,16", "conditions=cold,"+markup)
	grid.Command = []string{markup}
	grid.Points[0].Result, grid.Points[0].Failure = nil, markup
	axes := []string{
		"switch.conversion.converters=1000000,2000000", "switch.fdl.scheduler=horizon,void-filling",
		"traffic.size_distribution=exponential,imix", "traffic.load=0.123456789,0.2,0.3",
	}
	// wide returns the widest table that some keys can have.
	wide := func(axes ...string) []byte {
		g := gridOf(t, steady, axes...)
		g.Command = []string{markup}
		g.Gauges = show.Gauges()[:3]
		rare := opsemu.Metric{Measured: new(1.23e-10), CI95: &[2]float64{1.23e-11, 4.56e-10}, Exact: new(1.23e-10)}
		for _, gauge := range g.Gauges {
			g.Points[0].Result.Metrics[gauge.Quantity] = rare
		}
		g.Points[0].Result.Contracts = r.Contracts
		g.Chosen = true
		return sweepFiles(t, g)[0].Content
	}
	for _, c := range []struct {
		name         string
		page         []byte
		plots, links int
	}{
		{"run", runPage(t, r, manifest.Card{Reason: markup, Set: []string{markup}}), 5, 1},
		{"replay", runPage(t, replay), 5, 1},
		{"sweep", sweepFiles(t, grid)[0].Content, 1, 2},
		{"four keys", wide(axes...), 3, 4},
		{"five keys", wide(append(axes, "link.hops=1,2")...), 18, 19},
		{"compare", compareFiles(t, markup)[0].Content, 4, 5},
	} {
		if i := bytes.IndexFunc(c.page, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
			t.Errorf("%s holds a control character: %.20q", c.name, c.page[i:])
		}
		for _, width := range []int64{1280, 360} {
			v := b.open(t, c.page, width)
			if !strings.Contains(v.Text, markup) {
				t.Errorf("%s: the user's words are not shown as they were written", c.name)
			}
			v.Text = ""
			faulty := len(v.Clipped)+len(v.Astray)+len(v.Broken)+v.Active+len(v.events) > 0 || v.Overflow || v.Unstuck
			if faulty || v.Plots != c.plots || len(v.Links) != c.links {
				t.Errorf("%s at %d pixels should have %d plots, %d links and no fault: %+v", c.name, width, c.plots, c.links, v)
			}
		}
	}

	faulty := b.open(t, []byte(`<p style="width: 1px">45.67 ns<table style="height: 5000px; width: 5000px"><thead><tr><th>a
		<tbody><tr><td>b</table>`), 360)
	if len(faulty.Broken) != 1 || !faulty.Unstuck || !faulty.Overflow {
		t.Errorf("a faulty page's layout went unseen, so the checks above prove nothing: %+v", faulty)
	}
	v := b.open(t, []byte(`<img src="missing.png"><script>console.error("x")</script>`), 360)
	for _, kind := range []string{"request", "console"} {
		if !slices.ContainsFunc(v.events, func(event string) bool { return strings.HasPrefix(event, kind) }) {
			t.Errorf("a faulty page's %s went unheard, so the checks above prove nothing: %q", kind, v.events)
		}
	}
}
