package fence

import "context"

// Guided is a driver that finds its schema in the data, where names come and go. It is told the policy, so that a name
// in it keeps its meaning meanwhile.
type Guided interface {
	// Guide is called before Inspect. Only its first call counts.
	Guide(policy Policy)
}

// GuidedBy returns the source as the policy's own fence finds it, for a survey that is to preview that policy.
func GuidedBy(source Source, policy Policy) Source {
	open := source.open
	source.open = func(ctx context.Context) (Driver, error) {
		driver, err := open(ctx)
		guide(driver, policy)
		return driver, err
	}
	return source
}

func guide(driver Driver, policy Policy) {
	if guided, ok := driver.(Guided); ok {
		guided.Guide(policy)
	}
}
