// Package interop tests troupe's OpenAPI documents with outside tools. It is a
// module of its own, so that those tools stay out of users' builds.
package interop
