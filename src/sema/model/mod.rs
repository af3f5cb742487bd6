//! What semantic analysis makes: types, entities, scopes and checked code.
//!
//! Invariant: everything lives in one arena and owns nothing. Types are interned and each entity is made
//! once, so equality is identity. Whatever is costly is a [`Memo`], filled by the first query for it.

mod checked;
mod entity;
mod env;
mod fail;
mod loops;
mod types;
mod walk;

pub use checked::*;
pub use entity::*;
pub use env::*;
pub use fail::*;
pub use loops::*;
pub use types::*;

/// Makes two references equal if they point to one object.
macro_rules! identity {
    ($($name:ident)*) => {$(
        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }
        impl Eq for $name<'_> {}
        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    )*};
}

identity!(TypeNode Class Enum Template Alias Function Variable Field Using Scope);
