/* Preloaded into a server that has no setting for it: "every address" becomes 127.0.0.1. */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int bind(int socket, __CONST_SOCKADDR_ARG argument, socklen_t size)
{
    const struct sockaddr *address = argument.__sockaddr__;
    struct sockaddr_in narrow;
    struct sockaddr_in6 wide;
    if (address->sa_family == AF_INET && size == sizeof narrow) {
        memcpy(&narrow, address, size);
        if (narrow.sin_addr.s_addr == htonl(INADDR_ANY))
            narrow.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return (int)syscall(SYS_bind, socket, &narrow, size);
    }
    if (address->sa_family == AF_INET6 && size == sizeof wide) {
        memcpy(&wide, address, size);
        if (IN6_IS_ADDR_UNSPECIFIED(&wide.sin6_addr))
            wide.sin6_addr = (struct in6_addr){.s6_addr = {[10] = 255, 255, 127, 0, 0, 1}};
        return (int)syscall(SYS_bind, socket, &wide, size);
    }
    return (int)syscall(SYS_bind, socket, address, size);
}
