package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
)

// browser is a headless Chromium with one tab, which a test uses as a person would.
type browser struct {
	t   *testing.T
	tab context.Context //nolint:containedctx // this is how chromedp names a tab
	url string

	// mayLog matches the failed requests that a test brings about, which the browser logs.
	mayLog *regexp.Regexp
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("CI"), "there is no Chromium on PATH, and CI must run the browser tests")
	t.Skip("SKIPPED: all tests in a browser, since there is no Chromium on PATH")
	return ""
}

// `make test` shows what this says when it skips.
func TestProgramsAreInstalled(t *testing.T) { require.FileExists(t, findChromium(t)) }

// newBrowser starts a browser for the console at url. The test fails if the page
// throws, breaks its policy or logs anything but the failed requests that it expects.
func newBrowser(t *testing.T, url string) *browser {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 800), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	tab, closeTab := chromedp.NewContext(allocator)
	b := &browser{t: t, tab: tab, url: url, mayLog: regexp.MustCompile(`^$`)}

	var logged []string
	var listening sync.WaitGroup
	messages := chromedp.Console(tab)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && message.Type != "debug" {
				logged = append(logged, message.Text+" at "+message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		release()
		listening.Wait()
		assert.Empty(t, slices.DeleteFunc(logged, b.mayLog.MatchString))
	})
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, rig.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

// open loads a view afresh, as when its URL was shared.
func (b *browser) open(view string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+"/#/"+view))
}

// click waits until an element can be hit, and clicks it in the same turn of the
// page. A mouse's events come later, when a poll may have moved or replaced it.
func (b *browser) click(selector string) {
	b.t.Helper()
	hit := chromedp.Evaluate[bool](fmt.Sprintf(`(target => {
		if (!target || target.disabled) return false;
		target.scrollIntoView({block: "center", inline: "center"});
		const box = target.getClientRects()[0];
		if (!box || !target.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		target.focus();
		target.click();
		return true;
	})(document.querySelector(%q))`, selector))
	require.Eventually(b.t, func() bool {
		clicked, err := chromedp.Run(b.tab, hit)
		return err == nil && clicked
	}, rig.Patience, 25*time.Millisecond, "nothing to click at %s", selector)
}

func (b *browser) typeInto(field, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("input[name="+field+"]"), text))
}

// sees waits until the visible text of the first element that matches has all of texts.
func (b *browser) sees(selector string, texts ...string) {
	b.t.Helper()
	read := chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector))
	require.EventuallyWithT(b.t, func(t *assert.CollectT) {
		shown, err := chromedp.Run(b.tab, read)
		require.NoError(t, err)
		for _, text := range texts {
			assert.Contains(t, shown, text)
		}
	}, rig.Patience, 25*time.Millisecond)
}
