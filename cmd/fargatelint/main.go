// Fargatelint finds out before a merge where each pod will run on EKS Fargate,
// and whether it will start there.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/cli"
)

// version is set by the release build. Otherwise Go records the module's.
var version string

func main() {
	// The ballast is never written, so it takes no memory. The collector counts it as live, and so waits for that much more
	// garbage. Without it a small heap is collected nearly all the time, which takes a fifth of a run.
	ballast := make([]byte, 64<<20)
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	app := &cli.App{Version: version, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	status := app.Run(context.Background(), os.Args[1:])
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
