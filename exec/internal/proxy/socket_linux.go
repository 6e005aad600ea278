package proxy

import "golang.org/x/sys/unix"

func peerHungUp(fd uintptr) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
	return ready > 0
}

func unsentBytes(fd uintptr) int {
	count, _ := unix.IoctlGetUint32(int(fd), unix.SIOCOUTQ)
	return int(count)
}
