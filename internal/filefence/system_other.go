//go:build !unix

package filefence

func identity(string) any { return nil }

func isOwn(string) bool { return true }
