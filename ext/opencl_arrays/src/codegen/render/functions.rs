//! The functions that the kernels of a program share.

use super::writer::Writer;
use crate::graph::Custom;
use crate::types::Type;
use std::sync::Arc;

/// Each is defined once, after those that it calls.
#[derive(Default)]
pub struct Functions {
    texts: Vec<String>,
    customs: Vec<Arc<Custom>>,
}

pub fn vector_name(ty: Type, lanes: usize) -> String {
    format!("{}{lanes}", ty.c_name())
}

/// A vector of what `lane` gives for each lane's number.
pub fn vector_of(ty: Type, lanes: usize, lane: impl Fn(usize) -> String) -> String {
    let elements: Vec<_> = (0..lanes).map(lane).collect();
    format!("({})({})", vector_name(ty, lanes), elements.join(", "))
}

/// A program's own line as the function `name`. The compiler's messages number it 1.
pub fn scalar_function(name: &str, custom: &Custom) -> String {
    let declare = |(name, ty): &(String, Type)| format!("{} {name}", ty.c_name());
    let parameters: Vec<_> = custom.parameters.iter().map(declare).collect();
    let result = if custom.result_type == Type::Bit {
        "bool"
    } else {
        custom.result_type.c_name()
    };
    let mut out = Writer::default();
    out.open_function(&format!("{result} {name}"), &parameters);
    out.line(format!("typedef {} T;", custom.ty.c_name()));
    // The line may end in a comment.
    out.line(format!("return\n#line 1\n{}", custom.line));
    out.line(";");
    out.close();
    out.into_text()
}

impl Functions {
    pub fn into_texts(self) -> Vec<String> {
        self.texts
    }

    pub fn add(&mut self, text: String) {
        let text = format!("{}\n", text.trim_end());
        if !self.texts.contains(&text) {
            self.texts.push(text);
        }
    }

    /// Defines a function, and gives its name.
    fn define(
        &mut self,
        result: &str,
        name: String,
        parameters: &[String],
        body: impl FnOnce(&mut Writer),
    ) -> String {
        let mut out = Writer::default();
        out.open_function(&format!("{result} {name}"), parameters);
        body(&mut out);
        out.close();
        self.add(out.into_text());
        name
    }

    /// A struct around a vector that may lie anywhere. PoCL makes `vload` and `vstore` of several narrow moves.
    fn unaligned(&mut self, ty: Type, lanes: usize) -> String {
        let vector = vector_name(ty, lanes);
        let name = format!("unaligned_{vector}");
        self.add(format!(
            "typedef struct __attribute__((packed)) {{ {vector} lanes; }} {name};"
        ));
        name
    }

    /// `(pointer)`: the neighbours there.
    pub fn load(&mut self, ty: Type, lanes: usize) -> String {
        let vector = vector_name(ty, lanes);
        let unaligned = self.unaligned(ty, lanes);
        let parameters = [format!("global const {} *p", ty.c_name())];
        self.define(&vector, format!("load_{vector}"), &parameters, |out| {
            out.line(format!("return ((global const {unaligned} *)p)->lanes;"));
        })
    }

    /// `(buffer, positions)`: the elements at a vector of positions.
    pub fn gather(&mut self, ty: Type, index: Type, lanes: usize) -> String {
        let vector = vector_name(ty, lanes);
        let parameters = [
            format!("global const {} *p", ty.c_name()),
            format!("{} at", vector_name(index, lanes)),
        ];
        self.define(
            &vector,
            format!("gather_{vector}_{}", index.c_name()),
            &parameters,
            |out| {
                out.line(format!(
                    "return {};",
                    vector_of(ty, lanes, |lane| format!("p[at.s{lane:x}]"))
                ));
            },
        )
    }

    /// `(buffer, positions, values, mask)`: stores the lanes that the mask has.
    pub fn scatter(&mut self, ty: Type, index: Type, lanes: usize) -> String {
        let vector = vector_name(ty, lanes);
        let parameters = [
            format!("global {} *p", ty.c_name()),
            format!("{} at", vector_name(index, lanes)),
            format!("{vector} values"),
            format!("{} mask", vector_name(index, lanes)),
        ];
        self.define(
            "void",
            format!("scatter_{vector}_{}", index.c_name()),
            &parameters,
            |out| {
                for lane in 0..lanes {
                    out.line(format!(
                        "if (mask.s{lane:x}) p[at.s{lane:x}] = values.s{lane:x};"
                    ));
                }
            },
        )
    }

    /// `(buffer, position, last)`: neighbours that may lie outside the buffer. Those lanes are zero.
    pub fn checked_load(&mut self, ty: Type, lanes: usize) -> String {
        let load = self.load(ty, lanes);
        let vector = vector_name(ty, lanes);
        let element = ty.c_name();
        let parameters = [
            format!("global const {element} *p"),
            "long at".into(),
            "long last".into(),
        ];
        self.define(
            &vector,
            format!("checked_load_{vector}"),
            &parameters,
            |out| {
                out.line(format!(
                    "if (at >= 0 && at <= last - {}) return {load}(p + at);",
                    lanes - 1
                ));
                out.line(format!(
                    "union {{ {vector} all; {element} each[{lanes}]; }} lanes = {{({vector})(0)}};"
                ));
                out.line(format!(
                    "if (at <= -{lanes} || at > last) return lanes.all;"
                ));
                // A compiler would work out bounds that vary before the test above, for every load.
                out.line("#pragma unroll 1");
                out.open(format!("for (int lane = 0; lane < {lanes}; lane++)"));
                out.line(
                    "if (at + lane >= 0 && at + lane <= last) lanes.each[lane] = p[at + lane];",
                );
                out.close();
                out.line("return lanes.all;");
            },
        )
    }

    /// `(pointer, values, count)`: stores the first lanes as neighbours.
    pub fn store(&mut self, ty: Type, lanes: usize, is_cpu: bool) -> String {
        let vector = vector_name(ty, lanes);
        let element = ty.c_name();
        let parameters = [
            format!("global {element} *p"),
            format!("{vector} values"),
            "int count".into(),
        ];
        let unaligned = is_cpu.then(|| self.unaligned(ty, lanes));
        self.define("void", format!("store_{vector}"), &parameters, |out| {
            let Some(unaligned) = unaligned else {
                // A GPU stores a vector at once only if it is aligned, and would keep an array in slow memory.
                out.open(format!(
                    "if (count == {lanes} && (size_t)p % sizeof values == 0)"
                ));
                out.line(format!("*(global {vector} *)p = values;"));
                out.line("return;");
                out.close();
                for lane in 0..lanes {
                    out.line(format!("if (count > {lane}) p[{lane}] = values.s{lane:x};"));
                }
                return;
            };
            out.open(format!("if (count == {lanes})"));
            out.line(format!("((global {unaligned} *)p)->lanes = values;"));
            out.line("return;");
            out.close();
            out.line(format!(
                "const union {{ {vector} all; {element} each[{lanes}]; }} lanes = {{values}};"
            ));
            out.line("#pragma unroll 1");
            out.line("for (int lane = 0; lane < count; lane++) p[lane] = lanes.each[lane];");
        })
    }

    /// A program's own line, over vectors.
    pub fn custom(&mut self, custom: &Arc<Custom>, lanes: usize) -> String {
        if !self.customs.contains(custom) {
            self.customs.push(custom.clone());
        }
        let number = self
            .customs
            .iter()
            .position(|known| known == custom)
            .unwrap_or_default();
        let scalar = format!("custom{number}");
        self.add(scalar_function(&scalar, custom));

        let types = || custom.parameters.iter().map(|(_, ty)| *ty).enumerate();
        let parameters: Vec<_> = types()
            .map(|(at, ty)| format!("{} x{at}", vector_name(ty, lanes)))
            .collect();
        let result = vector_name(custom.result_type, lanes);
        self.define(&result, format!("{scalar}_{result}"), &parameters, |out| {
            for (at, ty) in types() {
                out.line(format!("{} lanes{at}[{lanes}];", ty.c_name()));
                out.line(format!("vstore{lanes}(x{at}, 0, lanes{at});"));
            }
            let arguments: Vec<_> = types().map(|(at, _)| format!("lanes{at}[lane]")).collect();
            out.line(format!("{} results[{lanes}];", custom.result_type.c_name()));
            out.open(format!("for (int lane = 0; lane < {lanes}; lane++)"));
            out.line(format!(
                "results[lane] = {scalar}({});",
                arguments.join(", ")
            ));
            out.close();
            out.line(format!("return vload{lanes}(0, results);"));
        })
    }
}
