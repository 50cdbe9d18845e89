//! Writing a plan as the macros that kernels/elementwise.cl and kernels/reduce.cl are filled in with.

use crate::axes::{Axes, SPAN};
use crate::operations::{Code, Op};
use crate::plan::{Step, Value};
use crate::types::Type;
use std::fmt::Display;

pub struct Source<'a> {
    steps: &'a [(Type, Step)],
    axes: &'a Axes,
    text: String,
}

/// An operation on scalars as the function `name`.
pub fn scalar_function(name: &str, op: &Op, line: &str, ty: Type, gives: Type) -> String {
    let (names, variable): (Vec<&str>, _) = match op {
        Op::Listed(operation) => (["a", "b", "c"][..operation.arity].into(), "int e;"),
        Op::Own(function) => (function.names.iter().map(String::as_str).collect(), ""),
    };
    let (ty, result) = (
        ty.c_name(),
        if gives == Type::Bit {
            "bool"
        } else {
            gives.c_name()
        },
    );
    let parameters = names
        .iter()
        .map(|name| format!("{ty} {name}"))
        .collect::<Vec<_>>()
        .join(", ");
    format!(
        "{result} {name}({parameters}) {{\ntypedef {ty} T; {variable} return\n#line 1\n{line}\n;}}\n"
    )
}

fn fill_in(code: &str, ty: Type, lanes: &str) -> String {
    let [own, unsigned] = [ty, ty.unsigned()].map(|ty| format!("{}{lanes}", ty.c_name()));
    code.replace("$T", &own)
        .replace("$U", &unsigned)
        .replace("$BITS", &(8 * ty.size()).to_string())
}

impl<'a> Source<'a> {
    /// Defines what both templates need. `outputs` are the parameters between the plan's and the template's own.
    pub fn new(steps: &'a [(Type, Step)], axes: &'a Axes, outputs: &[String]) -> Self {
        let mut source = Self {
            steps,
            axes,
            text: String::new(),
        };
        source.define("LANES", axes.lanes);
        source.define("INDEX", axes.index.c_name());
        source.define("CPU", u8::from(axes.is_cpu));
        source.define("SPAN", SPAN);
        source.text += include_str!("../kernels/lanes.cl");
        source.define(
            "PARAMETERS",
            [&source.parameters(), outputs].concat().join(", "),
        );
        source.define("OWN_COORDINATES", source.coordinates(false));
        source.define("STEP_COORDINATES", source.coordinates(true));
        let values: Vec<_> = (0..steps.len()).map(|value| source.step(value)).collect();
        source.define("VALUES", values.join(" \\\n"));
        source
    }

    pub fn define(&mut self, name: &str, text: impl Display) {
        self.text += &format!("#define {name} {text}\n");
    }

    pub fn finish(self, template: &str) -> String {
        self.text + template
    }

    fn vector(&self, ty: Type) -> String {
        format!("{}{}", ty.c_name(), self.axes.lanes)
    }

    fn parameters(&self) -> Vec<String> {
        let parameter = |(value, (ty, step)): (usize, &(Type, Step))| match step {
            Step::Number => Some(format!("{} in{value}", ty.c_name())),
            Step::Load(_) | Step::Gather(_) => {
                Some(format!("global const {} *restrict in{value}", ty.c_name()))
            }
            _ => None,
        };
        let mut parameters: Vec<_> = self
            .steps
            .iter()
            .enumerate()
            .filter_map(parameter)
            .collect();
        self.axes
            .arguments(|name, _| parameters.push(format!("INDEX {name}")));
        parameters
    }

    /// Splits the number of a step, or of the work-item, into its coordinates.
    fn coordinates(&self, stepped: bool) -> String {
        let Axes {
            list,
            lane_axis,
            part_axis,
            tile_axis,
            tile,
            ..
        } = self.axes;
        let mut digits = (0..list.len()).filter_map(|axis| match list[axis].stepped == stepped {
            true => Some((format!("c{axis}"), format!("count{axis}"))),
            false => (axis == *part_axis).then(|| ("part".into(), "parts".into())),
        });
        let (rest, number) = if stepped {
            ("step_rest", "step")
        } else {
            ("own_rest", "get_global_id(0)")
        };
        let (outermost, mut text) = (
            digits.next().unwrap_or_default().0,
            format!("UINDEX {rest} = {number};"),
        );
        let tile_axis = tile_axis.filter(|_| stepped);
        if tile_axis.is_some() {
            text += &format!(" TAKE_TILE({rest}, {tile})");
        }
        for (name, count) in digits.rev() {
            text += &format!(" INDEX {name} = {rest} % {count}; {rest} /= {count};");
        }
        text += &format!(" INDEX {outermost} = {rest};");
        if let Some(axis) = tile_axis {
            text += &format!(" FIND_IN_TILE(c{axis}, {tile})");
        }
        if list[*lane_axis].stepped == stepped {
            text += &format!(" FIND_LANES(c{lane_axis})");
        }
        text
    }

    fn stride(&self, layout: usize, axis: usize) -> (String, &'static str) {
        match self.axes.list[axis].strides[layout] {
            0 => ("0".into(), "ZERO"),
            1 => ("1".into(), "ONE"),
            _ => (format!("stride{layout}_{axis}"), "ANY"),
        }
    }

    /// The position in a layout where the axis of the lanes starts, from the stepped axes too or only from the others.
    pub fn start(&self, layout: usize, with_steps: bool) -> String {
        let counts = |axis: &usize| {
            *axis != self.axes.lane_axis && (with_steps || !self.axes.list[*axis].stepped)
        };
        let terms = (0..self.axes.list.len()).filter(counts);
        let sum: String = terms
            .map(|axis| format!(" + c{axis} * {}", self.stride(layout, axis).0))
            .collect();
        format!("(offset{layout}{sum})")
    }

    /// A use of lanes.cl's `LOAD` or `STORE`.
    pub fn access(
        &self,
        verb: &str,
        ty: &str,
        vector: &str,
        pointer: &str,
        layout: usize,
        with_steps: bool,
    ) -> String {
        let (stride, suffix) = self.stride(layout, self.axes.lane_axis);
        format!(
            "{verb}_{suffix}({ty}, {vector}, {pointer} + {}, {stride})",
            self.start(layout, with_steps)
        )
    }

    fn step(&mut self, value: Value) -> String {
        let (ty, step) = &self.steps[value];
        let (name, v, input) = (ty.c_name(), format!("v{value}"), format!("in{value}"));
        let mut statement = match step {
            Step::Number => format!("{v} = {input};"),
            Step::Position(layout) => {
                let (start, (stride, _)) = (
                    self.start(*layout, true),
                    self.stride(*layout, self.axes.lane_axis),
                );
                format!("POSITION({name}, {v}, {start}, {stride})")
            }
            Step::Load(layout) => self.access("LOAD", name, &v, &input, *layout, true),
            Step::Gather(at) => format!(
                "GATHER({name}, {v}, {input}, {}, v{at})",
                self.steps[*at].0.c_name()
            ),
            Step::Convert(from) => format!(
                "{v} = {};",
                self.conversion(&format!("v{from}"), self.steps[*from].0, *ty)
            ),
            Step::Apply(op, values) => {
                let operands: Vec<_> = values.iter().map(|value| format!("v{value}")).collect();
                self.application(op, &operands, self.steps[values[0]].0, (&v, *ty))
            }
        };
        if *ty == Type::Bit && matches!(step, Step::Load(_) | Step::Gather(_)) {
            // A user's kernel or buffer may hold bytes other than 0 and 1. The 1 is a vector, since Oclgrind computes
            // `min` of a vector and a scalar wrongly.
            statement += &format!(" {v} = min({v}, ({})1);", self.vector(*ty));
        }
        format!("{} {v}; {statement}", self.vector(*ty))
    }

    /// A float that is out of range is undefined in C. Here it saturates, then wraps to a narrow or unsigned type.
    fn conversion(&self, vector: &str, from: Type, to: Type) -> String {
        let through = match to {
            Type::Bit => return self.truth(&format!("{vector} != ({})0", self.vector(from))),
            _ if !from.is_float() || to.is_float() => {
                return format!("convert_{}({vector})", self.vector(to));
            }
            Type::UInt32 | Type::Int64 => Type::Int64,
            Type::UInt64 => Type::UInt64,
            _ => Type::Int32,
        };
        format!(
            "convert_{}(convert_{}_sat({vector}))",
            self.vector(to),
            self.vector(through)
        )
    }

    /// A comparison of vectors gives -1.
    fn truth(&self, comparison: &str) -> String {
        format!(
            "convert_{}({comparison}) & (uchar)1",
            self.vector(Type::Bit)
        )
    }

    /// The statement that applies `op` to vectors of type `ty`, and sets `result`.
    pub fn application(
        &mut self,
        op: &Op,
        operands: &[String],
        ty: Type,
        (result, gives): (&str, Type),
    ) -> String {
        let (lanes, own) = (self.axes.lanes.to_string(), self.vector(ty));
        let bind = |to: &str| -> String {
            ["a", "b", "c"]
                .iter()
                .zip(operands)
                .map(|(name, from)| format!("{to} {name} = as_{to}({from}); "))
                .collect()
        };
        match op.code(ty).expect("the type was checked at the call") {
            Code::Wrapping(code) => {
                format!(
                    "{{ {}{result} = as_{own}({}); }}",
                    bind(&self.vector(ty.unsigned())),
                    fill_in(code, ty, &lanes)
                )
            }
            Code::Vectors(code) => {
                let (code, compares) = (
                    fill_in(code, ty, &lanes),
                    matches!(op, Op::Listed(it) if it.gives.is_some()),
                );
                format!(
                    "{{ {}{result} = {}; }}",
                    bind(&own),
                    if compares { self.truth(&code) } else { code }
                )
            }
            Code::Scalars(code) => {
                let line = if matches!(op, Op::Own(_)) {
                    code.into()
                } else {
                    fill_in(code, ty, "")
                };
                self.text += &scalar_function(&format!("find_{result}"), op, &line, ty, gives);
                let unions = operands
                    .iter()
                    .enumerate()
                    .map(|(at, from)| format!("x{at} = {{{from}}}"));
                let arguments = (0..operands.len()).map(|at| format!("x{at}.lane[l]"));
                format!(
                    "{{ LANES_OF({}) {}; SET_LANES(FOR_CALLS, {}, {result}, find_{result}({})) }}",
                    ty.c_name(),
                    unions.collect::<Vec<_>>().join(", "),
                    gives.c_name(),
                    arguments.collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}
