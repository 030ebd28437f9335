package console_test

import (
	"bufio"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	screenshots = flag.String("screenshots", "", "a `directory` for pictures of the live shop's console")
	watch       = flag.Duration("watch", 90*time.Second, "how long the charts fill before their picture is taken")
)

// TestScreenshots runs only on request. The manual's picture is its overview-light.png.
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("it needs -screenshots")
	}
	require.NoError(t, os.MkdirAll(*screenshots, 0o750))
	findChromium(t)
	b := newBrowser(t, startLiveShop(t))

	b.open("")
	time.Sleep(*watch)
	b.photograph("overview")
	b.click(`nav a[href="#/parked"]`)
	b.sees("tbody", "INV-")
	b.photograph("parked")
	b.click("tbody .ref a")
	b.sees(".decisions", "place-order")
	b.photograph("aggregate")
	b.click(".notice .primary")
	b.sees(".decisions", "version 2")
	b.click(".decision:last-child .aside a")
	b.click(".decisions .decisions summary")
	b.photograph("request")
	for view, text := range map[string]string{"timers": "No timer", "projections": "sales/sold"} {
		b.open(view)
		b.sees("main", text)
		b.photograph(view)
	}
}

// startLiveShop returns the URL of the console of sales.
func startLiveShop(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "shop")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../examples/shop").CombinedOutput()
	require.NoError(t, err, "%s", output)

	shop := exec.CommandContext(t.Context(), binary, "--live")
	shop.Stderr, shop.Cancel = os.Stderr, func() error { return shop.Process.Signal(os.Interrupt) }
	printed, err := shop.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, shop.Start())
	t.Cleanup(func() {
		_ = shop.Wait() // it reports the end of the test's context
		assert.True(t, shop.ProcessState.Success())
	})
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	return strings.Fields(line)[1]
}

// photographIfAsked shows how a step has left the page.
func (b *browser) photographIfAsked(step string) {
	b.t.Helper()
	if *screenshots != "" {
		require.NoError(b.t, os.MkdirAll(*screenshots, 0o750))
		b.photograph(strings.ReplaceAll(step, " ", "-"))
	}
}

func (b *browser) photograph(view string) {
	b.t.Helper()
	for _, look := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", 390}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
		_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}},
		})
		require.NoError(b.t, err)
		b.do(chromedp.EmulateViewport(look.width, 840, chromedp.EmulateScale(1.5)))
		picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, view+"-"+look.name+".png"), picture, 0o600))
	}
}
