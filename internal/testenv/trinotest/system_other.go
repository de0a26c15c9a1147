//go:build !linux

package trinotest

import "syscall"

func endingWithParent() *syscall.SysProcAttr { return nil }
