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

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
)

// browser is a window of a headless Chromium, which a test uses as a person would.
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

// chromium is the one process that all tests open a window in.
var chromium struct {
	once  sync.Once
	first context.Context //nolint:containedctx // its first tab, which keeps it running
	err   error
	stop  func()
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	path := findChromium(t)
	chromium.once.Do(func() {
		options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
			chromedp.ExecPath(path), chromedp.WindowSize(1280, 800), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		first, closeFirst := chromedp.NewContext(allocator)
		chromium.first, chromium.err, chromium.stop = first, chromedp.Do(first), func() { closeFirst(); release() } //nolint:fatcontext // it runs once
	})
	require.NoError(t, chromium.err)
	return chromium.first
}

// stoppingChromium runs the tests, and then ends the browser if one has started it.
type stoppingChromium struct{ *testing.M }

func (m stoppingChromium) Run() int {
	code := m.M.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
	return code
}

// newBrowser opens a window for the console at url. The test fails if the page
// throws, breaks its policy or logs anything but the failed requests that it expects.
func newBrowser(t *testing.T, url string) *browser {
	t.Helper()
	tab, closeTab := chromedp.NewContext(startChromium(t))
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
		listening.Wait()
		assert.Empty(t, slices.DeleteFunc(logged, b.mayLog.MatchString))
	})
	return b
}

// hurry has each page poll every 250 ms instead of every 2 s. A test can shorten other delays in window.delays.
func (b *browser) hurry() {
	b.t.Helper()
	_, err := chromedp.Call(b.tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `{
		window.delays = {2000: 250};
		const set = setTimeout;
		window.setTimeout = (f, delay) => set(f, delays[delay] ?? delay);
	}`})
	require.NoError(b.t, err)
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, rig.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *browser, expression string, options ...chromedp.EvaluateOption) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](expression, options...))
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
		if (!target || target.ariaDisabled) return false;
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

// await waits until an expression is true.
func (b *browser) await(expression string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool {
		holds, err := chromedp.Run(b.tab, chromedp.Evaluate[bool]("!!("+expression+")"))
		return err == nil && holds
	}, rig.Patience, 25*time.Millisecond, "still false: %s", expression)
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).innerText`, selector))
}

// step runs a part of a test in the same window, which saves starting another service.
func (b *browser) step(name string, run func(t *testing.T)) {
	whole := b.t
	defer func() { b.t = whole }()
	whole.Run(name, func(t *testing.T) {
		b.t = t
		run(t)
		b.photographIfAsked(name)
	})
}
