// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/oscar: copies in and checks the arguments of each call. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "view.h"

/* Bounds the stack, and the time for which the mmap lock is held. */
#define RANGES_AT_ONCE 32U

static bool is_valid_range(u64 address, u64 length)
{
	return PAGE_ALIGNED(address | length) && length && length <= OSCAR_PAGES_MAX * PAGE_SIZE &&
	       address <= TASK_SIZE - length;
}

static int oscar_map(const struct oscar_map __user *argument)
{
	struct oscar_map map;

	if (copy_from_user(&map, argument, sizeof(map)))
		return -EFAULT;
	if (map.flags || !is_valid_range(map.source, map.length) ||
	    !is_valid_range(map.address, map.length))
		return -EINVAL;
	return oscar_view_map(map.source, map.address, map.length);
}

static int oscar_set_some(const struct oscar_range __user *from, unsigned int count, bool revoked)
{
	struct oscar_range ranges[RANGES_AT_ONCE];
	unsigned int i;

	if (copy_from_user(ranges, from, count * sizeof(*ranges)))
		return -EFAULT;
	for (i = 0; i < count; i++) {
		if (!is_valid_range(ranges[i].address, ranges[i].length))
			return -EINVAL;
	}
	return oscar_views_set(ranges, count, revoked);
}

static int oscar_set(const struct oscar_batch __user *argument, bool revoked)
{
	const struct oscar_range __user *ranges;
	struct oscar_batch batch;
	unsigned int done;
	int err = 0;

	if (copy_from_user(&batch, argument, sizeof(batch)))
		return -EFAULT;
	if (batch.flags || !batch.count || batch.count > OSCAR_RANGES_MAX)
		return -EINVAL;
	ranges = u64_to_user_ptr(batch.ranges);
	for (done = 0; !err && done < batch.count; done += RANGES_AT_ONCE) {
		err = oscar_set_some(ranges + done, min(batch.count - done, RANGES_AT_ONCE),
				     revoked);
		cond_resched();
	}
	return err;
}

static long oscar_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	void __user *pointer = (void __user *)argument;

	switch (command) {
	case OSCAR_IOC_MAP:
		return oscar_map(pointer) ?: OSCAR_DONE;
	case OSCAR_IOC_REVOKE:
		return oscar_set(pointer, true) ?: OSCAR_DONE;
	case OSCAR_IOC_RESTORE:
		return oscar_set(pointer, false) ?: OSCAR_DONE;
	default:
		return -ENOTTY;
	}
}

static const struct file_operations oscar_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.unlocked_ioctl = oscar_ioctl,
};

static struct miscdevice oscar_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "oscar",
	.fops = &oscar_fops,
};
module_misc_device(oscar_device);

MODULE_DESCRIPTION("Shared mappings with revocable pages, for the Oscar allocator");
MODULE_LICENSE("Dual MIT/GPL");
