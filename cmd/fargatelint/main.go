// Fargatelint finds out before a merge where each pod will run on EKS Fargate,
// and whether it will start there.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/cli"
)

// version is set by the release build. Otherwise Go records the module's.
var version string

func main() {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	app := &cli.App{Version: version, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(app.Run(context.Background(), os.Args[1:]))
}
