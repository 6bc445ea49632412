package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/config"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources"
)

// inputFlags say what to read.
type inputFlags struct {
	sources.Options
	profiles    []string
	configPath  string
	fetches     bool
	fargateOnly bool
	fetch       sources.FetchOptions
	flags       *pflag.FlagSet
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.flags, flags.SortFlags = flags, false
	flags.StringArrayVarP(&f.profiles, "fargate-profile", "p", nil, "declare a profile as `NAME:NAMESPACE[:k=v,k=v]`; repeat a name for more selectors")
	flags.StringVarP(&f.Namespace, "namespace", "n", "", "the `namespace` of workloads that have none (default \"default\")")
	flags.StringVar(&f.Cluster, "cluster", "", "check only the cluster with this `name`")
	flags.BoolVar(&f.fargateOnly, "fargate-only", false, "the cluster has no nodes but Fargate's; =false says that it has some (default: as the inputs show)")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "skip the paths that match a `glob`")
	flags.StringVar(&f.configPath, "config", "", "the configuration `file` (default: the nearest "+config.FileName+")")
	flags.Func("var", "set a Terraform variable, as `name=value`", func(text string) error {
		if name, _, found := strings.Cut(text, "="); !found || name == "" {
			return fmt.Errorf("write it as name=value")
		}
		f.Terraform.Variables = append(f.Terraform.Variables, sources.Variable{Assignment: text})
		return nil
	})
	flags.Func("var-file", "read Terraform variables from a `file`; ROOT=FILE is for one root", func(text string) error {
		variable := sources.Variable{File: text}
		if root, file, isTied := strings.Cut(text, "="); isTied && !exists(text) {
			variable.Root, variable.File = root, file
			if !exists(root) {
				return fmt.Errorf("there is no such file, and no root module %q", root)
			}
		}
		f.Terraform.Variables = append(f.Terraform.Variables, variable)
		return nil
	})
	flags.StringVar(&f.Terraform.Workspace, "workspace", "", "the `name` of the Terraform workspace")
	flags.StringSliceVarP(&f.Helm.Files, "values", "f", nil, "a values `file` for the Helm charts")
	flags.StringArrayVar(&f.Helm.Set, "set", nil, "set a Helm value, as `key=value`")
	flags.StringArrayVar(&f.Helm.SetString, "set-string", nil, "set a Helm value to a string, as `key=value`")
	flags.StringVar(&f.EKS.Cluster, "eks-cluster", "", "read the profiles of the cluster with this `name` from the EKS API")
	flags.StringVar(&f.EKS.Region, "region", "", "the AWS `region` for --eks-cluster")
	flags.StringVar(&f.EKS.Profile, "aws-profile", "", "the AWS `profile` for --eks-cluster")
	flags.BoolVar(&f.fetches, "fetch", false, "download remote charts, Terraform modules and Kustomize bases, and check them")
	flags.StringArrayVar(&f.fetch.Hosts, "fetch-host", nil, "let --fetch reach a private `HOST[:PORT]`, by HTTP and SSH too")
	flags.StringVar(&f.fetch.CacheDir, "cache-dir", "", "the `directory` for what --fetch downloads (default: in the user's cache directory)")
	flags.DurationVar(&f.Timeout, "timeout", 2*time.Minute, "give up on AWS, the cluster or a remote source after this `time`")
}

// resolve returns the options that the flags give, and the configuration file, which has yet to be applied.
func (f *inputFlags) resolve(a *App, paths []string) (sources.Options, *config.File, error) {
	opts := f.Options
	opts.Paths, opts.Stdin, opts.Terraform.Environ = paths, a.Stdin, os.Environ()
	if f.fetches {
		opts.Fetch = new(f.fetch)
		if isTerminal(a.Stderr) {
			opts.Fetch.Progress = func(source string) { a.say("fetching %s", source) }
		}
	}
	var err error
	if opts.Profiles, err = parseProfiles("-p", f.profiles); err != nil {
		return opts, nil, err
	}
	if opts.Dir, opts.Root, err = workingDirs(paths); err != nil {
		return opts, nil, err
	}
	if f.flags.Changed("fargate-only") {
		opts.FargateOnly = new(f.fargateOnly)
	}
	if opts.OtherClusters, err = otherClusters(opts); err != nil {
		return opts, nil, err
	}
	var file *config.File
	switch relative, inside := relativeTo(opts.Root, f.configPath); {
	case f.configPath == "":
		file, err = config.Find(opts.Dir, opts.Root)
	case inside:
		file, err = config.OpenIn(opts.Root, relative)
	default:
		file, err = config.Open(f.configPath, opts.Root)
	}
	return opts, file, err
}

// otherClusters returns the clusters in the configuration files of the other clones among the paths.
func otherClusters(opts sources.Options) (clusters []sources.ClusterPaths, err error) {
	for _, path := range opts.Paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(opts.Dir, path)
		}
		root := sources.FindRoot(path, nil)
		if root == "" || root == opts.Root {
			continue
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			path = filepath.Dir(path)
		}
		file, err := config.Find(path, root)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", filepath.Base(root), err)
		}
		clusters = append(clusters, file.Sources(sources.Options{Dir: opts.Dir}).Clusters...)
	}
	return clusters, nil
}

// wholeRepository returns the options without all that leaves out a path, a cluster or an environment, or nil if nothing does.
func (f *inputFlags) wholeRepository(flagged sources.Options, file *config.File) *sources.Options {
	whole := flagged
	whole.Cluster, whole.Helm, whole.Terraform = "", sources.HelmValues{}, sources.TerraformOptions{Environ: flagged.Terraform.Environ}
	paths := flagged.Paths
	if len(paths) == 0 {
		paths = []string{"."}
	}
	hasRoot, isWithinRoot := false, false
	for _, path := range paths {
		relative, isInside := relativeTo(flagged.Root, path)
		hasRoot = hasRoot || relative == "."
		isWithinRoot = isWithinRoot || isInside && path != "-"
	}
	// Outside a git repository the root is the working directory, which may be that of the whole file system.
	lacksRest := isWithinRoot && !hasRoot && flagged.Root != filepath.Dir(flagged.Root)
	if lacksRest {
		whole.Paths = append(slices.Clip(paths), flagged.Root)
	}
	whole = file.Sources(whole)
	narrowing := []string{"cluster", "var", "var-file", "workspace", "values", "set", "set-string"}
	if !lacksRest && len(whole.Exclude) == 0 && !slices.ContainsFunc(narrowing, f.flags.Changed) {
		return nil
	}
	whole.Exclude = nil
	return &whole
}

func parseProfiles(flag string, arguments []string) ([]*policy.Profile, error) {
	var profiles []*policy.Profile
	for _, argument := range arguments {
		name, rest, _ := strings.Cut(argument, ":")
		namespace, pairs, _ := strings.Cut(rest, ":")
		if name == "" || namespace == "" {
			return nil, fmt.Errorf("%s %q: write it as NAME:NAMESPACE or NAME:NAMESPACE:key=value,key=value", flag, argument)
		}
		labels, err := parseLabels(pairs)
		if err != nil {
			return nil, fmt.Errorf("%s %q: %w", flag, argument, err)
		}
		i := slices.IndexFunc(profiles, func(p *policy.Profile) bool { return p.Name.Is(name) })
		if i < 0 {
			i, profiles = len(profiles), append(profiles, &policy.Profile{Name: policy.Known(name)})
		}
		profiles[i].Selectors = append(profiles[i].Selectors, policy.Selector{Namespace: policy.Known(namespace), Labels: labels})
	}
	return profiles, nil
}

func parseLabels(pairs string) (policy.Labels, error) {
	var labels policy.Labels
	for pair := range strings.FieldsFuncSeq(pairs, func(c rune) bool { return c == ',' }) {
		key, value, found := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if _, repeated := labels.Get(key); repeated {
			return labels, fmt.Errorf("the label %q is given twice", key)
		} else if !found || key == "" || strings.ContainsAny(value, "=:") || strings.ContainsAny(key, "!:") {
			return labels, fmt.Errorf("the label %q has to be written as key=value", pair)
		}
		labels.Items = append(labels.Items, policy.Label{Key: policy.Known(key), Value: policy.Known(value)})
	}
	slices.SortFunc(labels.Items, func(a, b policy.Label) int { return strings.Compare(a.Key.Text, b.Key.Text) })
	return labels, nil
}
