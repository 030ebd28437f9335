package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// openTab starts a headless Chromium that reaches nothing but loopback.
func openTab(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		require.Empty(t, os.Getenv("CI"), "there is no Chromium on PATH, and CI must run the browser tests")
		t.Skip("SKIPPED: the page, since there is no Chromium on PATH")
	}
	allocator, release := chromedp.NewExecAllocator(t.Context(), append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(release)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	return tab
}

func TestPageFollowsACustomerThroughARestart(t *testing.T) {
	t.Parallel()
	tab, d := openTab(t), deploy(t)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	d.kill()
	d.args = append(d.args, "--page", free.Addr().String())
	d.start()

	sees := func(text string) {
		t.Helper()
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			shown, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.body.innerText`))
			require.NoError(t, err)
			assert.Contains(t, strings.Join(strings.Fields(shown), " "), text)
		}, 20*time.Second, 25*time.Millisecond)
	}
	ann := d.user("acme", "ann", roleCustomer)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		jwt.RegisteredClaims{Subject: ann.name, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}, ann.tenant, []string{ann.role},
	}).SignedString([]byte(secret))
	require.NoError(t, err)
	require.NoError(t, chromedp.Do(tab, chromedp.Navigate("http://"+free.Addr().String()), chromedp.SendKeys(chromedp.CSS("input"), token+"\n")))
	sees("You have not signed up yet.")

	const email = "ann&amp&lt@example.com" // as markup it would read ann&<
	require.Equal(t, http.StatusOK, d.post(ann, "customer/ann/sign-up", fmt.Sprintf(`{"email":%q,"zone":"Europe/London"}`, email)))
	sees(email + " is active")
	require.Equal(t, http.StatusOK, d.post(ann, "customer/ann/subscribe", `{"amount":"9.99"}`))
	sees("INV-000001 9.99 settled")
	require.NoError(t, d.provider.webhooks.Wait())

	d.kill()
	sees("Reconnecting")
	d.start()
	require.Equal(t, http.StatusOK, d.post(d.user("acme", "root", roleAdmin), "invoice/INV-000001/refund", `{}`))
	sees("Status INV-000001 9.99 refunded")

	refused, err := http.NewRequestWithContext(t.Context(), http.MethodPost, ann.url+"/billing/customer/ann/subscribe", nil)
	require.NoError(t, err)
	refused.AddCookie(&http.Cookie{Name: "token", Value: token})
	response, err := http.DefaultClient.Do(refused)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusUnauthorized, response.StatusCode, "the cookie is good only for reads")
}
