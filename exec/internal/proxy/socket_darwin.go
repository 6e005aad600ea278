package proxy

import "golang.org/x/sys/unix"

func peerHungUp(fd uintptr) bool {
	asked := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	ready, _ := unix.Poll(asked, 0)
	return ready > 0 && asked[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
}

func unsentBytes(fd uintptr) int {
	count, _ := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_NWRITE)
	return count
}
