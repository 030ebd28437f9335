//go:build goexperiment.jsonv2 && !go1.27

package strictjson

// Under this experiment the JSON library is only an alias for the draft in Go 1.26, which has other tags
// and hooks. A node would start, and then misread what other nodes send and have stored. So stop the build.
const _ int = "troupe cannot be built with GOEXPERIMENT=jsonv2 on Go 1.26"
