/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/oscar.
 *
 * A view is a second mapping of the caller's shared memory, whose pages can be
 * revoked one by one without splitting it. A descriptor has no state: each call
 * acts on the caller's address space, and a view lasts until it is unmapped.
 *
 * Addresses and lengths are in bytes, and multiples of the page size. A length
 * is 1 to OSCAR_PAGES_MAX pages. Flags must be 0. Anything else gives EINVAL.
 */
#ifndef _UAPI_OSCAR_H
#define _UAPI_OSCAR_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define OSCAR_DEVICE "/dev/oscar"

#define OSCAR_PAGES_MAX 4096
#define OSCAR_RANGES_MAX 1024

/*
 * What every call returns on success. A program may have reused the descriptor,
 * and some drivers return 0 for a command that they don't know.
 */
#define OSCAR_DONE 0x4f534341

/**
 * struct oscar_map - the argument of OSCAR_IOC_MAP
 * @source: within one readable and writable MAP_SHARED mapping of anonymous
 *	memory or a memfd that mseal() has not sealed, or else EACCES
 * @address: where the view goes; EEXIST if anything is mapped there
 * @length: of both ranges
 * @flags: 0
 *
 * The view is readable and writable, takes the source's protection key and
 * MADV_DONTDUMP setting, and is left out of fork children. It is MADV_NOHUGEPAGE:
 * a caller that undoes this and asks for MADV_COLLAPSE maps revoked pages again.
 */
struct oscar_map {
	__u64 source;
	__u64 address;
	__u64 length;
	__u64 flags;
};

struct oscar_range {
	__u64 address;
	__u64 length;
};

/**
 * struct oscar_batch - the argument of OSCAR_IOC_REVOKE and OSCAR_IOC_RESTORE
 * @ranges: points to an array of &struct oscar_range; ENXIO unless each lies
 *	wholly in views
 * @count: 1 to OSCAR_RANGES_MAX
 * @flags: 0
 *
 * A revoked page gives SIGSEGV, or EFAULT in a system call, until it is
 * restored. Its memory is unchanged. After an error, some ranges may be done.
 */
struct oscar_batch {
	__u64 ranges;
	__u32 count;
	__u32 flags;
};

#define OSCAR_IOC_TYPE 0xDA
#define OSCAR_IOC_MAP _IOW(OSCAR_IOC_TYPE, 0x70, struct oscar_map)
#define OSCAR_IOC_REVOKE _IOW(OSCAR_IOC_TYPE, 0x71, struct oscar_batch)
#define OSCAR_IOC_RESTORE _IOW(OSCAR_IOC_TYPE, 0x72, struct oscar_batch)

#endif
