//! Declarations of the built-in functions that one program names, for PoCL.
//!
//! PoCL spends nine tenths of a small build on Clang's header, which declares every function of OpenCL C for every
//! type. Defining the header's guard skips it. A function is declared here with all its overloads or not at all, so a
//! program that needs anything else fails to build, and can then be built with the header.

use std::collections::BTreeSet;
use std::f64::consts;

/// The build option that skips Clang's header.
pub const SKIP_OPTION: &str = "-D_OPENCL_H_";

const ALL: &[&str] = &[
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
];
const INTEGERS: &[&str] = ALL.split_at(8).0;
const SIGNED: &[&str] = &["char", "short", "int", "long"];
const FLOATS: &[&str] = ALL.split_at(8).1;
const WORDS: &[&str] = &["int", "uint"];
const ONCE: &[&str] = &["int"];

const WIDTHS: &[&str] = &["", "2", "3", "4", "8", "16"];
const VECTORS: &[&str] = WIDTHS.split_at(1).1;
const SCALAR: &[&str] = &[""];

/// Functions, their element types, their widths, and their signatures.
///
/// In a signature, `@` is the function and `#` the width. `T` is the element type, `S` and `U` are the signed and the
/// unsigned integer of its size, and `R` is the result of a comparison. `&` is each address space that can be written.
type Family = (
    &'static str,
    &'static [&'static str],
    &'static [&'static str],
    &'static str,
);

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    ("get_global_id get_global_size get_group_id get_local_id get_local_size get_num_groups", ONCE, SCALAR,
     "size_t @(uint)"),
    ("barrier mem_fence", ONCE, SCALAR, "void @(uint)"),
    ("acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp2 exp10 \
      expm1 fabs floor lgamma log log2 log10 log1p logb radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh \
      tanpi tgamma trunc", FLOATS, WIDTHS, "T# @(T#)"),
    ("atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder", FLOATS, WIDTHS,
     "T# @(T#, T#)"),
    ("fma mad", FLOATS, WIDTHS, "T# @(T#, T#, T#)"),
    ("fmax fmin", FLOATS, WIDTHS, "T# @(T#, T#); T# @(T#, T)"),
    ("step", FLOATS, WIDTHS, "T# @(T#, T#); T# @(T, T#)"),
    ("mix", FLOATS, WIDTHS, "T# @(T#, T#, T#); T# @(T#, T#, T)"),
    ("smoothstep", FLOATS, WIDTHS, "T# @(T#, T#, T#); T# @(T, T, T#)"),
    ("pown rootn", FLOATS, WIDTHS, "T# @(T#, int#)"),
    ("ldexp", FLOATS, WIDTHS, "T# @(T#, int#); T# @(T#, int)"),
    ("ilogb", FLOATS, WIDTHS, "int# @(T#)"),
    ("fract modf sincos", FLOATS, WIDTHS, "T# @(T#, & T# *)"),
    ("frexp", FLOATS, WIDTHS, "T# @(T#, & int# *)"),
    ("isfinite isinf isnan isnormal signbit", FLOATS, WIDTHS, "R# @(T#)"),
    ("isequal isnotequal isgreater isgreaterequal isless islessequal isordered isunordered", FLOATS, WIDTHS,
     "R# @(T#, T#)"),
    ("abs", INTEGERS, WIDTHS, "U# @(T#)"),
    ("abs_diff", INTEGERS, WIDTHS, "U# @(T#, T#)"),
    ("clz popcount", INTEGERS, WIDTHS, "T# @(T#)"),
    ("add_sat hadd mul_hi rhadd rotate sub_sat", INTEGERS, WIDTHS, "T# @(T#, T#)"),
    ("upsample", ONCE, WIDTHS,
     "short# @(char#, uchar#); ushort# @(uchar#, uchar#); int# @(short#, ushort#); uint# @(ushort#, ushort#); \
      long# @(int#, uint#); ulong# @(uint#, uint#)"),
    ("all any", SIGNED, WIDTHS, "int @(T#)"),
    ("max min", ALL, WIDTHS, "T# @(T#, T#); T# @(T#, T)"),
    ("clamp", ALL, WIDTHS, "T# @(T#, T#, T#); T# @(T#, T, T)"),
    ("bitselect", ALL, WIDTHS, "T# @(T#, T#, T#)"),
    ("select", ALL, WIDTHS, "T# @(T#, T#, S#); T# @(T#, T#, U#)"),
    ("shuffle", ALL, VECTORS, "T# @(T2, U#); T# @(T4, U#); T# @(T8, U#); T# @(T16, U#)"),
    ("shuffle2", ALL, VECTORS, "T# @(T2, T2, U#); T# @(T4, T4, U#); T# @(T8, T8, U#); T# @(T16, T16, U#)"),
    ("prefetch", ALL, WIDTHS, "void @(const global T# *, size_t)"),
    ("atomic_inc atomic_dec", WORDS, SCALAR, "T @(volatile global T *); T @(volatile local T *)"),
    ("atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor", WORDS, SCALAR,
     "T @(volatile global T *, T); T @(volatile local T *, T)"),
    ("atomic_cmpxchg", WORDS, SCALAR, "T @(volatile global T *, T, T); T @(volatile local T *, T, T)"),
];

/// The functions whose names end with a width.
const SIZED: &[(&str, &str)] = &[
    (
        "vload",
        "T# @(size_t, const & T *); T# @(size_t, const constant T *)",
    ),
    ("vstore", "void @(T#, size_t, & T *)"),
];

/// Parts of the names of what is not declared here. A build that fails also writes to the terminal, so it is not tried.
const LEFT_OUT: &str = "native_ half_cos half_sin half_tan half_exp half_log half_divide half_powr half_recip half_rsqrt half_sqrt \
    vload_half vstore_half fast_ async_ atom_ atomic_xchg printf mad_hi mad_sat mad24 mul24 \
    remquo lgamma_r islessgreater nan( dot( cross( length( distance( normalize( get_work_dim get_global_offset \
    _DIG _MAX_EXP _MIN_EXP _10_EXP FLT_RADIX HUGE_VAL SCHAR_ FP_ILOGB";

const CONSTANTS: &[(&str, f64)] = &[
    ("M_E", consts::E),
    ("M_LOG2E", consts::LOG2_E),
    ("M_LOG10E", consts::LOG10_E),
    ("M_LN2", consts::LN_2),
    ("M_LN10", consts::LN_10),
    ("M_PI", consts::PI),
    ("M_PI_2", consts::FRAC_PI_2),
    ("M_PI_4", consts::FRAC_PI_4),
    ("M_1_PI", consts::FRAC_1_PI),
    ("M_2_PI", consts::FRAC_2_PI),
    ("M_2_SQRTPI", consts::FRAC_2_SQRT_PI),
    ("M_SQRT2", consts::SQRT_2),
    ("M_SQRT1_2", consts::FRAC_1_SQRT_2),
];

/// A family's signature for one function, element type and width.
fn fill_in(signature: &str, name: &str, element: &str, width: &str) -> String {
    let signed = match element {
        "float" => "int",
        "double" => "long",
        integer => integer.trim_start_matches('u'),
    };
    signature
        .replace('T', element)
        .replace('S', signed)
        .replace('U', &format!("u{signed}"))
        .replace('R', if width.is_empty() { "int" } else { signed })
        .replace('#', width)
        .replace('@', &format!("__attribute__((overloadable)) {name}"))
}

struct Header<'a> {
    /// Every word of the program.
    words: BTreeSet<&'a str>,
    text: String,
}

impl Header<'_> {
    /// Whether the program names `name`, or has a `stem` that a macro may complete to it.
    fn is_named(&self, name: &str, stem: &str) -> bool {
        self.words.contains(name) || self.words.contains(stem)
    }

    fn declare(&mut self, signatures: &str, name: &str, elements: &[&str], width: &str) {
        for element in elements {
            for signature in signatures.split("; ") {
                let declaration = fill_in(signature, name, element, width) + ";\n";
                if declaration.contains('&') {
                    for space in ["global", "local", "private"] {
                        self.text += &declaration.replace('&', space);
                    }
                } else {
                    self.text += &declaration;
                }
            }
        }
    }

    fn add_functions(&mut self) {
        for (names, elements, widths, signatures) in FAMILIES {
            for name in names.split_whitespace() {
                if self.words.contains(name) {
                    for width in *widths {
                        self.declare(signatures, name, elements, width);
                    }
                }
            }
        }
        for (stem, signatures) in SIZED {
            for width in VECTORS {
                let name = format!("{stem}{width}");
                if self.is_named(&name, stem) {
                    self.declare(signatures, &name, ALL, width);
                }
            }
        }
    }

    fn add_conversions(&mut self, element: &str, width: &str) {
        let ty = format!("{element}{width}");
        let reinterpret = format!("as_{ty}");
        if self.is_named(&reinterpret, "as_") {
            self.define(&format!("{reinterpret}(x) __builtin_astype((x), {ty})"));
        }
        let convert = format!("convert_{ty}");
        let signature = format!("{ty} @(T#)");
        if self.is_named(&convert, "convert_") {
            self.declare(&signature, &convert, ALL, width);
        }
        // Those that saturate or round.
        let prefix = format!("{convert}_");
        let later_words = self.words.range(prefix.as_str()..).copied();
        let variants = later_words.take_while(|word| word.starts_with(&prefix));
        for variant in variants.map(str::to_owned).collect::<Vec<_>>() {
            self.declare(&signature, &variant, ALL, width);
        }
    }

    fn add_constants(&mut self) {
        for (name, value) in CONSTANTS {
            if self.words.contains(name) {
                self.define(&format!("{name} {value:?}"));
            }
            if self.words.contains(format!("{name}_F").as_str()) {
                self.define(&format!("{name}_F {value:?}f"));
            }
        }
    }

    fn define(&mut self, definition: &str) {
        self.text += &format!("#ifndef _OPENCL_BASE_H_\n#define {definition}\n#endif\n");
    }
}

/// Whether a word of `source` starts with `part`, or with a part such as `_DIG`, holds it.
fn mentions(source: &str, part: &str) -> bool {
    source
        .match_indices(part)
        .any(|(at, _)| part.starts_with('_') || !source[..at].ends_with(is_in_word))
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// What must come before `source` if it is built with [`SKIP_OPTION`]; `None` if it needs Clang's header.
pub fn header_for(source: &str) -> Option<String> {
    if LEFT_OUT
        .split_whitespace()
        .any(|part| mentions(source, part))
    {
        return None;
    }
    let mut header = Header {
        words: source.split(|character| !is_in_word(character)).collect(),
        text: "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n".to_owned(),
    };
    header.text += include_str!("pocl_header.cl");
    header.add_functions();
    for element in ALL {
        for width in WIDTHS {
            header.add_conversions(element, width);
        }
    }
    header.add_constants();
    Some(header.text + "#line 1\n")
}

#[cfg(test)]
mod tests {
    use super::header_for;

    fn declarations(source: &str) -> Vec<String> {
        let header = header_for(source)
            .unwrap()
            .replace("__attribute__((overloadable)) ", "");
        let lines = header.lines().filter(|line| line.ends_with(");"));
        lines
            .filter(|line| !line.starts_with('#'))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn a_function_that_is_left_out_needs_the_whole_header() {
        assert!(header_for("y = native_sin(x);").is_none());
        assert!(header_for("y = nan(0u);").is_none());
        assert!(header_for("y = isnan(length);").is_some());
    }

    #[test]
    fn only_the_functions_that_are_named_are_declared() {
        let lines = declarations("y = sinh(x);");
        assert_eq!(lines.len(), 12);
        assert!(lines.contains(&"double16 sinh(double16);".to_owned()));
    }

    #[test]
    fn a_comparison_gives_an_int_or_a_vector_of_the_operands_size() {
        let lines = declarations("isnan");
        assert!(lines.contains(&"int isnan(double);".to_owned()));
        assert!(lines.contains(&"long4 isnan(double4);".to_owned()));
    }

    #[test]
    fn a_stem_declares_all_that_a_macro_may_make_of_it() {
        let lines = declarations("JOIN(vstore, N)(convert_int4_sat(x), 0, out)");
        assert!(lines.contains(&"void vstore8(uchar8, size_t, local uchar *);".to_owned()));
        assert!(lines.contains(&"int4 convert_int4_sat(float4);".to_owned()));
        assert!(!lines.iter().any(|line| line.contains("convert_int4(")));
    }
}
