// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/bitmap.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/pagemap.h>
#include <linux/pkeys.h>
#include <linux/shmem_fs.h>
#include <linux/slab.h>
#include <linux/version.h>

#include "view.h"

/* In later kernels one fault may map all of a large page, revoked parts too. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 15, 0)
#error "Linux 6.15 and later have guard regions, which Oscar uses without this module"
#endif

#ifndef VM_SEALED
#define VM_SEALED VM_NONE
#endif

#ifndef HAVE_VM_FLAGS_SET
static void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#define SOURCE_FLAGS (VM_SHARED | VM_READ | VM_WRITE)
/* An alias would get round mseal(), which is why mremap() refuses one too. */
#define REFUSED_FLAGS (VM_SPECIAL | VM_SEALED)
#define INHERITED_FLAGS (VM_DONTDUMP | ARCH_VM_PKEY_FLAGS)

struct oscar_view {
	struct file *source;
	const struct vm_operations_struct *source_ops;
	vm_flags_t inherited;
	pgoff_t first; /* in the source */
	unsigned long pages;
	unsigned long revoked[];
};

/* mremap() and remap_file_pages() can make a mapping reach past its view. */
static bool view_covers(const struct oscar_view *view, pgoff_t first, unsigned long pages)
{
	return pages <= view->pages && first - view->first <= view->pages - pages;
}

static int leave_pte(pte_t *pte, unsigned long address, void *unused)
{
	return 0;
}

static vm_fault_t view_fault(struct vm_fault *vmf)
{
	const struct oscar_view *view = vmf->vma->vm_file->private_data;
	vm_fault_t ret;

	if (!view_covers(view, vmf->pgoff, 1) ||
	    test_bit(array_index_nospec(vmf->pgoff - view->first, view->pages), view->revoked))
		return VM_FAULT_SIGSEGV;

	/* Unless this returns a locked page, it may have dropped the mmap lock. */
	ret = view->source_ops->fault(vmf);
	if (!(ret & VM_FAULT_LOCKED) || !PageTransCompound(vmf->page) || !pmd_none(*vmf->pmd))
		return ret;

	/*
	 * Without a page table, the caller would map a huge page whole, revoked
	 * parts too. The page's lock keeps a collapse from changing the PMD.
	 */
	if (!apply_to_page_range(vmf->vma->vm_mm, vmf->address, PAGE_SIZE, leave_pte, NULL))
		return ret;
	unlock_page(vmf->page);
	put_page(vmf->page);
	return VM_FAULT_OOM;
}

/* With ->map_pages, faults would map revoked neighbours and skip the mmap lock. */
static const struct vm_operations_struct view_vm_ops = {
	.fault = view_fault,
};

static int view_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct oscar_view *view = file->private_data;

	vm_flags_set(vma, view->inherited | VM_DONTCOPY | VM_NOHUGEPAGE);
	vma->vm_ops = &view_vm_ops;
	return 0;
}

/* For MADV_REMOVE. */
static long view_fallocate(struct file *file, int mode, loff_t offset, loff_t length)
{
	const struct oscar_view *view = file->private_data;

	if (!view_covers(view, offset >> PAGE_SHIFT, length >> PAGE_SHIFT))
		return -EINVAL;
	return view->source->f_op->fallocate(view->source, mode, offset, length);
}

static void view_free(struct oscar_view *view)
{
	if (view->source)
		fput(view->source);
	kfree(view);
}

static int view_release(struct inode *inode, struct file *file)
{
	view_free(file->private_data);
	return 0;
}

static const struct file_operations view_fops = {
	.owner = THIS_MODULE,
	.mmap = view_mmap,
	.fallocate = view_fallocate,
	.fsync = noop_fsync,
	.release = view_release,
};

/* Not a named file, nor anything stacked on shmem, as System V segments and views are. */
static bool is_plain_shared_memory(const struct vm_area_struct *vma)
{
	const struct file *file = vma->vm_file;

	return file && (vma->vm_flags & (SOURCE_FLAGS | REFUSED_FLAGS)) == SOURCE_FLAGS &&
	       shmem_mapping(file->f_mapping) && file->f_op == file_inode(file)->i_fop &&
	       file_inode(file)->i_sb->s_flags & SB_KERNMOUNT && !vma->vm_private_data &&
	       vma->vm_ops->fault && !vma->vm_ops->open && !vma->vm_ops->close;
}

static int view_take_source(struct oscar_view *view, unsigned long address)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	vma = vma_lookup(mm, address);
	if (vma && view->pages <= (vma->vm_end - address) >> PAGE_SHIFT &&
	    is_plain_shared_memory(vma)) {
		view->source = get_file(vma->vm_file);
		view->source_ops = vma->vm_ops;
		view->inherited = vma->vm_flags & INHERITED_FLAGS;
		view->first = linear_page_index(vma, address);
	}
	mmap_read_unlock(mm);
	return view->source ? 0 : -EACCES;
}

/* On success the file owns the view. */
static struct file *view_open(struct oscar_view *view)
{
	struct inode *inode = file_inode(view->source);
	struct file *file;

	ihold(inode);
	file = alloc_file_pseudo(inode, view->source->f_path.mnt, "oscar-view",
				 O_RDWR | O_LARGEFILE, &view_fops);
	if (IS_ERR(file)) {
		iput(inode);
		return file;
	}
	__module_get(THIS_MODULE); /* the last fput() drops it */
	file->private_data = view;
	return file;
}

int oscar_view_map(unsigned long source, unsigned long address, unsigned long length)
{
	unsigned long pages = length >> PAGE_SHIFT, mapped;
	struct oscar_view *view;
	struct file *file;
	int err;

	view = kzalloc(struct_size(view, revoked, BITS_TO_LONGS(pages)), GFP_KERNEL_ACCOUNT);
	if (!view)
		return -ENOMEM;
	view->pages = pages;
	err = view_take_source(view, source);
	file = err ? ERR_PTR(err) : view_open(view);
	if (IS_ERR(file)) {
		view_free(view);
		return PTR_ERR(file);
	}

	/* This applies the caller's limits and the security modules. */
	mapped = vm_mmap(file, address, length, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_FIXED_NOREPLACE, view->first << PAGE_SHIFT);
	fput(file);
	return IS_ERR_VALUE(mapped) ? (int)mapped : 0;
}

enum action { CHECK, REVOKE, RESTORE, ZAP };

/*
 * The one exported call that clears entries in a single mapping asks for
 * VM_PFNMAP, which would rule out pinning. So it gets a stand-in with that flag.
 * It tells ordinary pages by their entries, and releases them as usual.
 */
static void zap(const struct vm_area_struct *vma, unsigned long start, unsigned long end)
{
	struct vm_area_struct stand_in = {
		.vm_mm = vma->vm_mm,
		.vm_start = start,
		.vm_end = end,
		.vm_ops = &view_vm_ops,
		.vm_flags = vma->vm_flags | VM_PFNMAP,
	};

	BUILD_BUG_ON(!IS_ENABLED(CONFIG_ARCH_HAS_PTE_SPECIAL));
	zap_vma_ptes(&stand_in, start, end - start);
}

/* A range has several mappings if the program has protected or locked a part of it. */
static bool act_on_range(unsigned long start, unsigned long end, enum action action)
{
	while (start < end) {
		struct vm_area_struct *vma = vma_lookup(current->mm, start);
		struct oscar_view *view;
		unsigned long pages;
		pgoff_t first;

		if (!vma || vma->vm_ops != &view_vm_ops)
			return false;
		view = vma->vm_file->private_data;
		first = linear_page_index(vma, start);
		pages = (min(end, vma->vm_end) - start) >> PAGE_SHIFT;
		if (!view_covers(view, first, pages))
			return false;

		if (action == REVOKE)
			bitmap_set(view->revoked, first - view->first, pages);
		else if (action == RESTORE)
			bitmap_clear(view->revoked, first - view->first, pages);
		else if (action == ZAP)
			zap(vma, start, start + (pages << PAGE_SHIFT));
		start += pages << PAGE_SHIFT;
	}
	return true;
}

/* Returns how many ranges were good, up to the first that was not. */
static unsigned int act(const struct oscar_range *ranges, unsigned int count, enum action action)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		if (!act_on_range(ranges[i].address, ranges[i].address + ranges[i].length, action))
			break;
	}
	return i;
}

int oscar_views_set(const struct oscar_range *ranges, unsigned int count, bool revoked)
{
	struct mm_struct *mm = current->mm;
	unsigned int good;

	/* This waits for the faults that have passed their check and not yet mapped their page. */
	if (mmap_write_lock_killable(mm))
		return -EINTR;
	good = act(ranges, count, CHECK);
	act(ranges, good, revoked ? REVOKE : RESTORE);
	mmap_write_downgrade(mm);
	if (revoked)
		act(ranges, good, ZAP);
	mmap_read_unlock(mm);
	return good == count ? 0 : -ENXIO;
}
