package solve

// A trend is the way that a goal's figure was seen to go as one key rises and the others stay.
type trend int

const (
	unseen    trend = iota // no two readings differed beyond their noise
	improving              // wherever they differed
	worsening
	irregular
)

// trends holds that of one goal along each key.
type trends [maxKeys]trend

// learn takes in that the design at worse is worse than the one at better, beyond doubt.
func (t *trends) learn(better, worse place) {
	var differing []int
	for k := range t {
		if better[k] != worse[k] {
			differing = append(differing, k)
		}
	}
	if t.noBetter(better, worse) { // the trends said otherwise, so one of them is wrong
		for _, k := range differing {
			t[k] = irregular
		}
	} else if k := differing[0]; len(differing) == 1 && t[k] == unseen {
		t[k] = trendBetween(better[k], worse[k])
	}
}

// trendBetween returns the trend by which a key's value worse does worse than its value better.
func trendBetween(better, worse float64) trend {
	if worse > better {
		return worsening
	}
	return improving
}

// noBetter reports whether, by the trends, the design at a can do no better than the one at b.
func (t *trends) noBetter(a, b place) bool {
	for k := range t {
		if a[k] != b[k] && t[k] != trendBetween(b[k], a[k]) {
			return false
		}
	}
	return true
}
