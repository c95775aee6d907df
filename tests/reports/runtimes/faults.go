// Go turns SIGSEGV into a panic, and runs goroutines on stacks too small for a signal.
package main

// #include "native.c"
import "C"

import (
	"runtime"
	"syscall"
)

var nowhere *int

func fault(caught chan bool) {
	defer func() { caught <- recover() != nil }()
	*nowhere = int(C.native_work(0))
}

func main() {
	caught := make(chan bool)
	for i := 0; i < 21; i++ {
		go fault(caught)
	}
	runtime.GC()
	for i := 0; i < 21; i++ {
		if !<-caught {
			return
		}
	}
	syscall.Write(1, []byte("caught 21\n"))
	buggy, _ := syscall.Getenv("BUGGY")
	if C.native_work(C.int(len(buggy))) == 42 {
		syscall.Write(1, []byte("42\n"))
	}
}
