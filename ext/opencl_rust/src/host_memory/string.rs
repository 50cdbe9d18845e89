//! Strings as the source or the target of a command.

use super::pin::{self, Pin};
use super::span::{Access, Span};
use crate::ruby::error::Result;
use magnus::rb_sys::{AsRawValue, protect};
use magnus::value::ReprValue;
use magnus::{RString, Ruby};
use opencl_core::HostOrigin;

/// Up to this length, a copy of a String costs less than a lock.
const SHORT: usize = 4096;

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

/// Gives a String bytes of its own, and makes Ruby forget what it knew of their encoding.
pub(super) fn unshare(string: RString) -> Result<()> {
    let modify = || {
        // SAFETY: it is a String.
        unsafe { rb_sys::rb_str_modify(string.as_raw()) };
        string.as_raw()
    };
    Ok(protect(modify).map(drop)?)
}

fn lock(string: RString, pin: &mut Pin) -> Result<()> {
    let (raw, root) = (string.as_raw(), pin.root(string.as_value()));
    // SAFETY: `raw` is a String.
    let close = || {
        unshare(string)
            .and_then(|()| Ok(protect(|| unsafe { rb_sys::rb_str_locktmp(raw) }).map(drop)?))
    };
    // These fail only if the program has broken the lock, which is its affair.
    pin.lock(raw as usize, close, move |ruby: &Ruby| {
        // SAFETY: the String is still rooted.
        let _ = protect(|| unsafe { rb_sys::rb_str_unlocktmp(raw) });
        let _ = RString::from_value(root.get(ruby)).map(unshare);
    })
}

/// A target is unshared and locked. A source is usually a copy-on-write snapshot, which leaves the String free.
pub(super) fn span(mut string: RString, access: Access, pin: &mut Pin) -> Result<Span> {
    let writable = access == Access::Target && !string.is_frozen();
    let long_wait = access == Access::BlockingSource && string.len() > SHORT && !string.is_frozen();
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
