//! The values that a kernel is launched with: `--arg u32:7`, `--arg out:8` and `--arg in:f32:1,2.5`.

use std::str::FromStr;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_BUFFER: usize = 64 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    #[default]
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

macro_rules! with_type {
    ($scalar:expr, $T:ident => $work:expr) => {
        with_type!($scalar, $T => $work; U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64, F32 f32, F64 f64)
    };
    ($scalar:expr, $T:ident => $work:expr; $($variant:ident $ty:ty),*) => {
        match $scalar { $(Scalar::$variant => { type $T = $ty; $work })* }
    };
}

impl Scalar {
    pub fn name(self) -> &'static str {
        with_type!(self, T => std::any::type_name::<T>())
    }

    /// The type with this name, such as `u32`.
    pub fn named(name: &str) -> Option<Self> {
        <Self as ValueEnum>::from_str(name, false).ok()
    }

    fn encode(self, text: &str) -> Result<Vec<u8>, String> {
        let hexadecimal = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let decimal = hexadecimal.map_or(text.into(), |value| value.to_string());
        with_type!(self, T => decimal.parse::<T>().ok().map(|value| value.to_le_bytes().to_vec()))
            .ok_or_else(|| format!("`{text}` is no {}", self.name()))
    }

    /// The whole elements in `bytes`. JSON has no number for an infinity or a NaN, so those are strings.
    pub fn decode(self, bytes: &[u8]) -> Vec<Value> {
        let value = |text: String| text.parse().map_or(Value::String(text), Value::Number);
        with_type!(self, T => bytes.as_chunks().0.iter().map(|&chunk| value(format!("{:?}", T::from_le_bytes(chunk)))).collect())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Argument {
    /// The parameter's own bytes.
    Value(Vec<u8>),
    /// A pointer to this many zeroed bytes.
    Out(usize),
    /// A pointer to these elements.
    In(Scalar, Vec<u8>),
}

impl Argument {
    /// That of the parameter that it is for.
    pub fn size(&self) -> usize {
        if let Self::Value(bytes) = self { bytes.len() } else { size_of::<u64>() }
    }
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unknown =
            || "expected TYPE:VALUE, out:BYTES or in:TYPE:VALUES, with a type such as u32, i64 or f32".to_owned();
        let list = |typed: &str| {
            let (name, values) = typed.split_once(':').ok_or_else(unknown)?;
            let scalar = Scalar::named(name).ok_or_else(unknown)?;
            let elements: Result<Vec<_>, _> = values.split(',').map(|value| scalar.encode(value)).collect();
            elements.map(|elements| (scalar, elements.concat()))
        };
        match text.split_once(':') {
            Some(("out", size)) => (size.parse().ok().filter(|size| (1..=MAX_BUFFER).contains(size)).map(Self::Out))
                .ok_or(format!("a buffer has 1 to {MAX_BUFFER} bytes")),
            Some(("in", typed)) => list(typed).map(|(scalar, bytes)| Self::In(scalar, bytes)),
            _ => list(text).map(|(_, bytes)| Self::Value(bytes)),
        }
    }
}
