package report

import "runtime/debug"

// version is the module's version, which Go takes from the tag or the commit that the command was built from.
func version() string {
	if build, isKnown := debug.ReadBuildInfo(); isKnown && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
