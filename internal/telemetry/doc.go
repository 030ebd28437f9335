// Package telemetry traces and measures a node with OpenTelemetry.
//
// It wraps the node's parts from outside, so they know nothing of it, and a node
// without telemetry runs none of this code.
package telemetry
