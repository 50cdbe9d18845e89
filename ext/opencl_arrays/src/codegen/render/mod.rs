//! Writing kernels as OpenCL C.

mod access;
mod functions;
mod loops;
mod stages;
mod values;
mod writer;

use super::kernel::{IndexParameter, Kernel, Schedule};
use crate::graph::Custom;
use crate::runtime::{KernelSource, Source};
use crate::types::Type;
use functions::Functions;
use stages::Variation;
use writer::Writer;

impl KernelSource for Kernel {
    fn render(kernels: &[&Self]) -> Source {
        let mut functions = Functions::default();
        let mut names = Vec::new();
        let mut texts = Vec::new();
        for (index, kernel) in kernels.iter().enumerate() {
            let kind = kind_of(kernel);
            let name = match kernels[..index]
                .iter()
                .filter(|it| kind_of(it) == kind)
                .count()
            {
                0 => kind.into(),
                earlier => format!("{kind}{}", earlier + 1),
            };
            texts.push(Renderer::new(kernel, &name, &mut functions).finish());
            names.push(name);
        }
        let text = [functions.into_texts(), texts].concat().join("\n");
        Source { text, names }
    }
}

/// A program with a line of the user's and nothing else, so that a mistake in it is found at the call.
pub fn custom_check(custom: &Custom) -> String {
    let zeros = vec!["0"; custom.parameters.len()].join(", ");
    let result_type = custom.result_type.c_name();
    let function = functions::scalar_function("custom", custom);
    format!(
        "{function}\nkernel void check(global {result_type} *out) {{\n  *out = custom({zeros});\n}}\n"
    )
}

/// How a trace names it.
fn kind_of(kernel: &Kernel) -> &'static str {
    match kernel.schedule {
        Schedule::Product { .. } => "product",
        _ if kernel.accumulators.is_empty() => "elementwise",
        _ => "reduce",
    }
}

struct Renderer<'a> {
    kernel: &'a Kernel,
    name: &'a str,
    functions: &'a mut Functions,
    /// For each value.
    variations: Vec<Variation>,
    /// For each value, whether it is defined outside the loops.
    is_hoisted: Vec<bool>,
    out: Writer,
}

impl<'a> Renderer<'a> {
    fn new(kernel: &'a Kernel, name: &'a str, functions: &'a mut Functions) -> Self {
        Self {
            kernel,
            name,
            functions,
            variations: stages::variations(kernel),
            is_hoisted: vec![false; kernel.values.len()],
            out: Writer::default(),
        }
    }

    fn finish(mut self) -> String {
        for accumulator in 0..self.kernel.accumulators.len() {
            self.write_combine_function(accumulator);
        }
        let parameters = self.parameters();
        let declarations: Vec<_> = parameters
            .iter()
            .map(|(ty, name)| format!("{ty}{name}"))
            .collect();
        let Schedule::Product {
            kernel: product, ..
        } = &self.kernel.schedule
        else {
            let size = self.kernel.group_size;
            self.out.line(format!(
                "__attribute__((reqd_work_group_size({size}, 1, 1)))"
            ));
            self.out
                .open_function(&format!("kernel void {}", self.name), &declarations);
            self.write_work_item();
            self.out.close();
            return self.out.into_text();
        };

        let store = format!("{}_store", self.name);
        let values = format!("{} values", self.vector(self.product_type()));
        let given = ["long row", "long column", "int count", &values].map(String::from);
        self.out.open_function(
            &format!("void {store}"),
            &[&given, &declarations[..]].concat(),
        );
        self.write_work_item();
        self.out.close();
        let names: Vec<_> = parameters.into_iter().map(|(_, name)| name).collect();
        let source = product.source(
            self.name,
            &store,
            &declarations.join(", "),
            &names.join(", "),
        );
        format!("{}\n{source}", self.out.into_text())
    }

    /// Each with its type, written so that the name can follow.
    fn parameters(&self) -> Vec<(String, String)> {
        let mut parameters = Vec::new();
        for (buffer, parameter) in self.kernel.buffers.iter().enumerate() {
            let qualifier = if parameter.is_written { "" } else { "const " };
            let ty = format!("global {qualifier}{} *restrict ", parameter.ty.c_name());
            parameters.push((ty, self.buffer_name(buffer)));
        }
        for (number, ty) in self.kernel.number_types().enumerate() {
            parameters.push((format!("{} ", ty.c_name()), format!("number{number}")));
        }
        self.kernel.index_parameters(|parameter| {
            let name = match parameter {
                IndexParameter::Length(axis) => format!("length{axis}"),
                IndexParameter::Offset(layout) => format!("offset{layout}"),
                IndexParameter::Stride { set, axis } => format!("stride{set}_{axis}"),
                IndexParameter::Last(buffer) => format!("last{buffer}"),
                IndexParameter::Vectors => "vectors".into(),
                IndexParameter::Steps => "part_steps".into(),
                IndexParameter::BlockHeight => "block_height".into(),
                IndexParameter::BlockWidth => "block_width".into(),
                IndexParameter::Threads => "threads".into(),
                IndexParameter::ThreadStride => "thread_stride".into(),
            };
            parameters.push((format!("{} ", self.index()), name));
        });
        parameters
    }

    fn buffer_name(&self, buffer: usize) -> String {
        let role = if self.kernel.buffers[buffer].is_written {
            "out"
        } else {
            "in"
        };
        format!("{role}{buffer}")
    }

    fn product_type(&self) -> Type {
        let mut values = self.kernel.values.iter();
        let product = values.find(|(_, step)| *step == super::kernel::Step::Product);
        product.expect("a product kernel uses its product").0
    }

    fn index(&self) -> &'static str {
        self.kernel.index_type.c_name()
    }

    fn vector(&self, ty: Type) -> String {
        functions::vector_name(ty, self.kernel.lanes)
    }

    /// Whether lanes are neighbours along their axis.
    fn lanes_are_neighbours(&self) -> bool {
        matches!(
            self.kernel.schedule,
            Schedule::Cpu | Schedule::Product { .. }
        )
    }

    /// Whether whole vectors are loaded, so that the lanes past the end of a row hold arbitrary bits.
    fn loads_whole_vectors(&self) -> bool {
        matches!(
            self.kernel.schedule,
            Schedule::Cpu | Schedule::Product { is_cpu: true, .. }
        )
    }
}
