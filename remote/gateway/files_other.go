//go:build !unix

package gateway

func connectionLimit() int { return maxConnections }
