//! The trailing options Hash, read into a struct that lists a method's keys.

use super::values::FromRuby;
use crate::ruby::constants::MISTAKES;
use crate::ruby::error::{Error, Result};
use crate::ruby::object::responds;
use magnus::rb_sys::AsRawValue;
use magnus::value::{LazyId, ReprValue, StaticSymbol};
use magnus::{RHash, Ruby, Value};

/// Declares structs of options. A field is named after its key, and after `|` the key's other spellings. A key that is
/// left out, nil or false gives the type's default.
macro_rules! options {
    ($(
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident {
            $($key:ident $(| $alias:ident)*: $type:ty),* $(,)?
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Default)]
        $visibility struct $name { $(pub $key: $type),* }

        impl $crate::convert::values::FromRuby for $name {
            const OPTIONAL: bool = true;

            fn from_ruby(value: magnus::Value, _: &str) -> $crate::ruby::error::Result<Self> {
                let Some(mut reader) = $crate::convert::options::Reader::new(value)? else {
                    return Ok(Self::default());
                };
                let options = Self {
                    $($key: reader.get(
                        &[id!(stringify!($key)) $(, id!(stringify!($alias)))*],
                        concat!(":", stringify!($key)),
                    )?),*
                };
                reader.check(&[$(stringify!($key) $(, stringify!($alias))*),*])?;
                Ok(options)
            }
        }
    )*};
}

pub fn is_options(value: Value) -> Result<bool> {
    Ok(value.is_nil() || RHash::from_value(value).is_some() || responds(value, id!("each_pair"))?)
}

pub struct Reader {
    options: Value,
    /// How many of its keys have been read.
    found: usize,
}

impl Reader {
    /// `None` for nil.
    pub fn new(options: Value) -> Result<Option<Self>> {
        if options.is_nil() {
            return Ok(None);
        }
        if !is_options(options)? {
            return Err(Error::wrong_type(options, "a Hash of options"));
        }
        Ok(Some(Self { options, found: 0 }))
    }

    /// The first of the `names` that has a true value.
    pub fn get<T: FromRuby + Default>(&mut self, names: &[&LazyId], what: &str) -> Result<T> {
        let ruby = Ruby::get_with(self.options);
        // A subclass may have a `[]` of its own.
        let plain = RHash::from_value(self.options)
            .filter(|hash| hash.class().as_raw() == ruby.class_hash().as_raw());
        for name in names {
            let name = StaticSymbol::from(LazyId::get_inner_with(name, &ruby));
            let value: Value = match plain {
                Some(hash) => hash.aref(name)?,
                None => self.options.funcall("[]", (name,))?,
            };
            if !value.is_nil() {
                self.found += 1;
            }
            if value.to_bool() {
                return T::from_ruby(value, what);
            }
        }
        Ok(T::default())
    }

    /// Reports the keys that are not `known`.
    pub fn check(&self, known: &[&str]) -> Result<()> {
        if RHash::from_value(self.options).is_some_and(|hash| hash.len() > self.found) {
            let ruby = Ruby::get_with(self.options);
            let known = ruby.ary_from_iter(known.iter().map(|name| ruby.sym_new(*name)));
            ruby.get_inner(&MISTAKES)
                .funcall::<_, _, Value>("check_options", (self.options, known))?;
        }
        Ok(())
    }
}
