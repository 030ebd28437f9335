package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	restate "github.com/restatedev/sdk-go"
	sdk "github.com/restatedev/sdk-go/server"

	"github.com/troupe/troupe/bench/load"
)

// RestateProgram is Restate's server.
const RestateProgram = "restate-server"

// Restate runs the workflow of [DBOS] on its embedded store, under an idempotency key.
var Restate = load.NewSide("Restate handlers of two steps", load.Directory, openRestate)

type restateServer struct {
	process *exec.Cmd
	ingress *load.HTTP1
	admin   string
}

func openRestate(ctx context.Context, site load.Site) (load.System, error) {
	service := restate.NewService("bank").Handler("transfer", restate.NewServiceHandler(restateTransfer))
	handler, noHandler := sdk.NewRestate().WithLogger(slog.DiscardHandler, true).Bind(service).Handler()
	endpoint, noEndpoint := load.Serve(ctx, handler)
	addresses, noAddresses := freeAddresses(ctx, 3)
	if err := errors.Join(noHandler, noEndpoint, noAddresses); err != nil {
		return nil, err
	}
	node, ingress, admin := addresses[0], addresses[1], addresses[2]
	r := &restateServer{exec.CommandContext(ctx, RestateProgram), load.NewHTTP1(ingress), admin}
	r.process.Dir, r.process.Env = site.Location, []string{
		"RESTATE_DISABLE_TELEMETRY=true", "RESTATE_DISABLE_PROMETHEUS=true", "RESTATE_LOG_FILTER=error", "RESTATE_DEFAULT_NUM_PARTITIONS=4",
		"RESTATE_LISTEN_MODE=tcp", "RESTATE_BIND_IP=127.0.0.1", "RESTATE_ADVERTISED_HOST=127.0.0.1", "RESTATE_BIND_ADDRESS=" + node,
		"RESTATE_INGRESS__BIND_ADDRESS=" + ingress, "RESTATE_ADMIN__BIND_ADDRESS=" + admin,
	}
	if err := r.process.Start(); err != nil {
		return nil, err
	}
	register := func() (deployment struct{}, err error) {
		return deployment, r.ask(ctx, "/deployments", `{"uri":"http://`+endpoint+`"}`, &deployment)
	}
	if _, err := backoff.Retry(ctx, register, backoff.WithMaxElapsedTime(time.Minute)); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func restateTransfer(ctx restate.Context, payment load.Payment) (int64, error) {
	step := func(restate.RunContext) (load.Payment, error) { return payment, nil }
	if _, err := restate.Run(ctx, step); err != nil {
		return 0, err
	}
	credited, err := restate.Run(ctx, step)
	if err != nil {
		return 0, err
	}
	return credited.Amount, nil
}

func freeAddresses(ctx context.Context, count int) ([]string, error) {
	if count == 0 {
		return nil, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	others, err := freeAddresses(ctx, count-1)
	return append(others, listener.Addr().String()), err
}

// ask posts JSON to the admin port.
func (r *restateServer) ask(ctx context.Context, path, body string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+r.admin+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %s", path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}

func (r *restateServer) Send(_ context.Context, command load.Command) error {
	return r.ingress.Post("/bank/transfer", command.Body.JSON, "Idempotency-Key", command.RequestID)
}

// Total counts the invocations that are stored as done.
func (r *restateServer) Total(ctx context.Context) (int64, error) {
	var answer struct {
		Rows [1]struct{ Count int64 }
	}
	err := r.ask(ctx, "/query", `{"query":"select count(*) as count from sys_invocation where completion_result = 'success'"}`, &answer)
	return answer.Rows[0].Count, err
}

func (r *restateServer) Close() error {
	err := r.process.Process.Kill()
	_ = r.process.Wait() // which only says that it was killed
	return err
}
