//! Which half this is.

pub const ON_SERVER: bool = !cfg!(feature = "hydrate");
