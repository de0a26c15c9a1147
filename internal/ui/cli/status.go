package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/paddock/paddock/internal/result/table"
)

// statusLine is the one line that says what is going on. On a terminal it is redrawn in place with a running clock;
// elsewhere each change is a line of its own.
type statusLine struct {
	text  string
	since time.Time
	stop  chan struct{}
	// step and tenths are the last progress that was shown.
	step   string
	tenths int64
}

func (c *console) redraws() bool { return c.err.Width > 0 && os.Getenv("TERM") != "dumb" }

// setStatus shows what is happening now.
func (c *console) setStatus(text string) {
	text = table.OneLine(text)
	if !c.redraws() {
		fmt.Fprintln(c.Err, text+"…")
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.text = text
	if c.status.stop == nil {
		c.status.since, c.status.stop = time.Now(), make(chan struct{})
		go c.animate(c.status.stop)
	}
}

func (c *console) animate(stop chan struct{}) {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()
	for frame := 0; ; frame++ {
		c.mu.Lock()
		if c.status.stop == stop {
			line := fmt.Sprintf("%c %s (%.0f s)", frames[frame%len(frames)], c.status.text, time.Since(c.status.since).Seconds())
			fmt.Fprint(c.Err, "\r\x1b[K"+c.err.Dim(table.Fit(line, c.err.Width-1)))
		}
		c.mu.Unlock()
		select {
		case <-stop:
			return
		case <-ticks.C:
		}
	}
}

// clearStatus takes the status line off the screen, so that something else can be written.
func (c *console) clearStatus() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status.stop != nil {
		close(c.status.stop)
		c.status.stop = nil
		fmt.Fprint(c.Err, "\r\x1b[K")
	}
}

// progress shows a long step that is measured in bytes. With no total, the step is a notice.
func (c *console) progress(step string, done, total int64) {
	if screen := c.screen.Load(); screen != nil && total <= 0 {
		screen.Note(step)
		return
	}
	if total <= 0 {
		c.notice(step)
		return
	}
	c.mu.Lock()
	tenths := 10 * done / total
	moved := step != c.status.step || tenths != c.status.tenths
	c.status.step, c.status.tenths = step, tenths
	c.mu.Unlock()
	if moved || c.redraws() {
		c.setStatus(fmt.Sprintf("%s: %d%%, %d of %d MB", step, 100*done/total, done/1e6, total/1e6))
	}
}

// readingNotice tells the operator what was assumed about a file.
func (c *console) readingNotice(text string) {
	if screen := c.screen.Load(); screen != nil {
		screen.Note(text)
		return
	}
	c.notice("Warning: " + text)
}

// readingProgress shows how far the reading of files is, and leaves nothing on a terminal once that is done.
func (c *console) readingProgress(step string, done, total int64) {
	switch screen := c.screen.Load(); {
	case screen != nil && done < total:
		screen.Flash(fmt.Sprintf("%s: %d%%", step, 100*done/total))
	case screen != nil:
		screen.Flash("")
	case done < total || !c.redraws():
		c.progress(step, done, total)
	default:
		c.clearStatus()
	}
}
