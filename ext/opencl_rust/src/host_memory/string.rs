//! Strings as the source or the target of a command.

use super::pin::{self, Pin};
use super::span::{Access, Span};
use crate::ruby::error::Result;
use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::ReprValue;
use magnus::{RString, Ruby};
use opencl_core::HostOrigin;

/// Up to this length, a copy of a String costs less than a lock.
const MAX_COPIED: usize = 4096;

pub(super) fn address(string: RString) -> usize {
    // SAFETY: this only reads the String's pointer.
    unsafe { rb_sys::RSTRING_PTR(string.as_raw()) as usize }
}

/// A frozen String that has these bytes, at the same address unless they are few, for as long as the pin lasts.
pub(super) fn snapshot(string: RString, pin: &mut Pin) -> RString {
    let frozen = RString::new_frozen(string);
    pin.root(frozen.as_value());
    frozen
}

/// Whether the String shares its bytes with another.
pub(super) fn is_shared(string: RString) -> bool {
    // SAFETY: this only reads the String's flags.
    let flags = unsafe { (*(string.as_raw() as *const rb_sys::RBasic)).flags };
    flags & rb_sys::ruby_fl_type::RUBY_ELTS_SHARED as rb_sys::VALUE != 0
}

/// Gives a String bytes of its own, and makes Ruby forget what it knew of their encoding.
pub(super) fn unshare(string: RString) -> Result<()> {
    protect(|| {
        // SAFETY: it is a String.
        unsafe { rb_sys::rb_str_modify(string.as_raw()) };
        string.as_raw()
    })?;
    Ok(())
}

fn lock(string: RString, pin: &mut Pin) -> Result<()> {
    let raw = string.as_raw();
    let root = pin.root(string.as_value());
    let acquire = || {
        unshare(string)?;
        // SAFETY: `raw` is a String.
        protect(|| unsafe { rb_sys::rb_str_locktmp(raw) })?;
        Ok(())
    };
    // These fail only if the program has broken the lock, which is its affair.
    let release = move |ruby: &Ruby| {
        // SAFETY: the String is still rooted.
        let _ = protect(|| unsafe { rb_sys::rb_str_unlocktmp(raw) });
        if let Some(string) = RString::from_value(root.get(ruby)) {
            let _ = unshare(string);
        }
    };
    pin.lock(raw as usize, acquire, release)
}

/// A target is unshared and locked. A source is usually a copy-on-write snapshot, which leaves the String free.
pub(super) fn span(mut string: RString, access: Access, pin: &mut Pin) -> Result<Span> {
    let writable = access == Access::Target && !string.is_frozen();
    let long_wait =
        access == Access::BlockingSource && string.len() > MAX_COPIED && !string.is_frozen();
    if writable || long_wait || pin::is_locked(string.as_raw() as usize) {
        lock(string, pin)?;
    } else {
        string = snapshot(string, pin);
    }
    Ok(Span {
        address: address(string),
        length: string.len(),
        writable,
        origin: HostOrigin::Ordinary,
    })
}
