package wide

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/wire"
)
