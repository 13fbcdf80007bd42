//! A host's calls against its kernels. In each host, `«right¦wrong»` marks one fault at a time.

use crate::support::{Folder, NONE};

const KERNELS: &str = "
kernel void scale(global float *data, int count) {
    int i = get_global_id(0);
    if (i < count) data[i] *= 2;
}
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void clear(global float *data) {
    data[get_global_id(0)] = 0;
}";

/// The host with the fault of this number, or with none.
fn with_fault(host: &str, fault: Option<usize>) -> String {
    let mut parts = host.split('«');
    let start = parts.next().unwrap().to_owned();
    parts.enumerate().fold(start, |text, (index, part)| {
        let (choice, rest) = part.split_once('»').unwrap();
        let (right, wrong) = choice.split_once('¦').unwrap();
        text + if fault == Some(index) { wrong } else { right } + rest
    })
}

fn rules(name: &str, host: &str) -> Vec<String> {
    let faults = Folder::with(&[("k.cl", KERNELS), (name, host)]).faults("");
    let mut rules =
        Vec::from_iter(faults.iter().map(|it| it.split(' ').nth(1).unwrap().to_owned()));
    rules.dedup();
    rules
}

#[track_caller]
fn assert_faults(name: &str, host: &str, expected: &[&str]) {
    assert_eq!(host.matches('«').count(), expected.len());
    assert_eq!(rules(name, &with_fault(host, None)), NONE, "{host}");
    for (index, rule) in expected.iter().enumerate() {
        let faulty = with_fault(host, Some(index));
        assert_eq!(rules(name, &faulty), [*rule], "{faulty}");
    }
}

const NAME: &str = "kernel-name";
const ARGUMENT: &str = "kernel-argument";
const SIZE: &str = "launch-size";

const C_PROGRAM: &str = r#"
    static cl_program load(cl_context context) {
        FILE *file = fopen("k.cl", "r");
        char *text = malloc(4096);
        text[fread(text, 1, 4095, file)] = 0;
        cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, 0, 0);
        clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
        return program;
    }"#;

#[test]
fn c_through_macros_fields_and_counters() {
    let host = r#"
        #define CHECK(call) do { if ((call) != CL_SUCCESS) exit(1); } while (0)
        #define SET(kernel, x) CHECK(clSetKernelArg(kernel, next++, sizeof(x), &x))
        struct state { cl_kernel scale, clear; cl_mem data; };
        void start(struct state *state, cl_context context) {
            cl_program program = load(context);
            state->scale = clCreateKernel(program, "«scale¦scael»", NULL);
            state->clear = clCreateKernel(program, "clear", NULL);
        }
        void step(struct state *state, cl_command_queue queue, size_t global) {
            «int¦cl_long» count = 100;
            size_t local = «64¦32»;
            int next = «0¦1»;
            SET(state->scale, state->data);
            «SET(state->scale, count);¦»
            clEnqueueNDRangeKernel(queue, state->scale, 1, NULL, &global, NULL, 0, NULL, NULL);
            clSetKernelArg(state->clear, 0, sizeof(«cl_mem¦int»), &state->data);
            clEnqueueNDRangeKernel(queue, state->clear, 1, NULL, &global, &local, 0, NULL, NULL);
        }"#;
    let expected = [NAME, ARGUMENT, SIZE, ARGUMENT, ARGUMENT, ARGUMENT];
    assert_faults("main.c", &format!("{C_PROGRAM}{host}"), &expected);
}

#[test]
fn cpp_through_a_class_and_a_variadic_wrapper() {
    let host = r#"
        #include <CL/opencl.hpp>
        inline void set_all(cl::Kernel &kernel, int index) {}
        template <class T, class... Rest>
        void set_all(cl::Kernel &kernel, int index, const T &first, const Rest &...rest) {
            kernel.setArg(index, first);
            set_all(kernel, index + 1, rest...);
        }
        class Scaler {
            cl::Kernel kernel;
            cl::Buffer data;
        public:
            Scaler(cl::Program program) : kernel(program, "«scale¦scaled»") {}
            void run(cl::CommandQueue &queue, «int¦float» count) {
                set_all(kernel, 0, data«, count¦»);
                queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(128), cl::NDRange(«64¦48»));
            }
        };
        int main() {
            std::ifstream file("k.cl");
            std::stringstream text;
            text << file.rdbuf();
            cl::Program program(context, text.str());
            program.build();
            Scaler(program).run(queue, argument());
            cl::KernelFunctor<«cl::Buffer¦int»> clear(program, "clear");
            clear(cl::EnqueueArgs(queue, cl::NDRange(128), cl::NDRange(«64¦16»)), buffer);
        }"#;
    assert_faults("main.cpp", host, &[NAME, ARGUMENT, ARGUMENT, SIZE, ARGUMENT, SIZE]);
}

#[test]
fn boost_compute() {
    let host = r#"
        void run(compute::context context, compute::command_queue queue, compute::buffer data) {
            auto program = compute::program::build_with_source_file("k.cl", context);
            compute::kernel kernel(program, "«scale¦scal»");
            kernel.set_arg(0, data);
            kernel.set_arg(1, «100¦1.5»);
            queue.enqueue_1d_range_kernel(kernel, 0, 100, «0¦64»);
        }"#;
    assert_faults("main.cpp", host, &[NAME, ARGUMENT, SIZE]);
}

#[test]
fn python_through_attributes_and_packed_arguments() {
    let host = "
import numpy as np
import pyopencl as cl
class Scaler:
    def __init__(self, context):
        with open(os.path.join(HERE, 'k.cl')) as file:
            self.program = cl.Program(context, file.read()).build()
    def run(self, queue, context, count):
        array = np.zeros(128, dtype=np.«float32¦float64»)
        data = cl.Buffer(context, flags, hostbuf=array)
        arguments = [data]
        «arguments.append(np.int32(count))¦pass»
        self.program.«scale¦scales»(queue, array.shape, None, *arguments)
        clear = cl.Kernel(self.program, 'clear')
        clear.set_args(data)
        cl.enqueue_nd_range_kernel(queue, clear, (128,), («64¦32»,))
";
    assert_faults("run.py", host, &[ARGUMENT, ARGUMENT, NAME, SIZE]);
}

#[test]
fn plain_python_numbers_need_their_types() {
    let host = "
import numpy, pyopencl
scale = pyopencl.Program(context, open('k.cl').read()).build().scale
«scale.set_scalar_arg_dtypes([None, numpy.int32])¦»
scale(queue, (128,), None, data, 100)
if hasattr(program, 'faster'):
    program.faster(queue, (128,), None)
";
    assert_faults("run.py", host, &[ARGUMENT]);
}

#[test]
fn rust_builders() {
    let host = r#"
        use opencl3::*;
        const SOURCE: &str = include_str!("k.cl");
        fn one(context: &Context, queue: &CommandQueue) -> Result<()> {
            let program = Program::create_and_build_from_source(context, SOURCE, "").expect("builds");
            let kernel = Kernel::create(&program, "«scale¦scalee»")?;
            let data = Buffer::<cl_float>::create(context, 0, 128, ptr::null_mut())?;
            let count: «cl_int¦cl_ulong» = 100;
            ExecuteKernel::new(&kernel).set_arg(&data)«.set_arg(&count)¦».set_global_work_size(128).enqueue_nd_range(queue)?;
            Ok(())
        }
        fn other(data: &ocl::Buffer<f32>) -> ocl::Result<()> {
            let queue = ProQue::builder().src(SOURCE).dims(128).build()?;
            queue.kernel_builder("scale").arg(data).arg(«100i32¦100f32»).build()?.enq()
        }"#;
    assert_faults("main.rs", host, &[NAME, ARGUMENT, ARGUMENT, ARGUMENT]);
}

#[test]
fn java() {
    let host = r#"
        import static org.jocl.CL.*;
        class Main {
            private cl_kernel kernel;
            void start() {
                String text = readFile("k.cl");
                cl_program program = clCreateProgramWithSource(context, 1, new String[]{text}, null, null);
                clBuildProgram(program, 0, null, null, null, null);
                kernel = clCreateKernel(program, "«scale¦Scale»", null);
            }
            void run(cl_mem data, int count) {
                clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));
                clSetKernelArg(kernel, 1, Sizeof.«cl_int¦cl_long», Pointer.to(new «int¦float»[]{count}));
                clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[]{128}, new long[]{«64¦48»}, 0, null, null);
            }
        }"#;
    assert_faults("Main.java", host, &[NAME, ARGUMENT, ARGUMENT, SIZE]);
}

#[test]
fn working_hosts_get_no_finding() {
    let launch = "clEnqueueNDRangeKernel(queue, kernel, 1, 0, &global, 0, 0, 0, 0);";
    let data = "clSetKernelArg(kernel, 0, sizeof(cl_mem), &data);";
    for body in [
        // Code out of sight may set the rest.
        format!("{data} set_the_rest(kernel); {launch}"),
        format!("for (int i = 0; i < how_many(); i++) clSetKernelArg(kernel, i, sizes[i], values[i]); {launch}"),
        // One handle for two kernels.
        format!("if (mode) kernel = clCreateKernel(program, \"clear\", 0); {data}
                 if (!mode) clSetKernelArg(kernel, 1, sizeof(int), &count);"),
        // A null buffer, and the low half of a wider integer.
        "cl_long wide = count; clSetKernelArg(kernel, 0, sizeof(void *), NULL); clSetKernelArg(kernel, 1, 4, &wide);".to_owned(),
        // A size that code out of sight changes through a struct.
        format!("size_t local = 7; struct {{ size_t *size; }} out; out.size = &local; choose(&out); global = 128; {data}
                 clSetKernelArg(kernel, 1, 4, &count); clEnqueueNDRangeKernel(queue, kernel, 1, 0, &global, &local, 0, 0, 0);"),
        "puts(\"clCreateKernel(program, \\\"gone\\\") failed\");".to_owned(),
    ] {
        let host = format!(
            "{C_PROGRAM} void run(cl_context context, cl_mem data, int count, int mode, size_t global) {{
                cl_program program = load(context);
                cl_kernel kernel = clCreateKernel(program, \"scale\", 0);
                {body}
            }}"
        );
        assert_eq!(rules("main.c", &host), NONE, "{body}");
    }
}

#[test]
fn a_host_that_does_not_parse_counts_in_the_coverage() {
    let host = format!(
        "{C_PROGRAM} void run() {{ k = clCreateKernel(load(c), \"scael\", 0); int @ = ; }}"
    );
    let folder = Folder::with(&[("k.cl", KERNELS), ("main.c", &host)]);
    assert_eq!(folder.faults(""), NONE);
    assert_eq!(folder.run("--min-coverage 100").status, 1);
}

#[test]
fn a_changed_kernel_is_checked_at_its_callers() {
    let host = "import pyopencl as cl\np = cl.Program(c, open('k.cl').read()).build()\np.scale(q, (8,), None, b)";
    let folder = Folder::with(&[("gpu/k.cl", KERNELS), ("run.py", host)]);
    assert_eq!(folder.faults("--includers gpu/k.cl"), ["run.py:3 kernel-argument"]);
}

#[test]
fn structs_are_laid_out_on_both_sides() {
    let kernel = "typedef struct { float3 place; int id; } Body;\n\
                  kernel void move(global Body *all) { all[get_global_id(0)].id = 1; }";
    for (members, expected) in [
        ("cl_float3 place; cl_int id;", &[][..]),
        ("float place[3]; cl_int id;", &["main.c:1 struct-layout"]),
    ] {
        let host = format!(
            "typedef struct {{ {members} }} Body;{C_PROGRAM} void run() {{ clCreateKernel(load(c), \"move\", 0); }}"
        );
        assert_eq!(Folder::with(&[("k.cl", kernel), ("main.c", &host)]).faults(""), expected);
    }
}

#[test]
fn a_short_buffer_is_out_of_bounds_unless_its_type_is_at_fault() {
    let host = "
import numpy as np
import pyopencl as cl
data = cl.Buffer(context, flags, hostbuf=np.zeros(«128¦100», np.«float32¦float16»))
cl.Program(context, open('k.cl').read()).build().clear(queue, (128,), (64,), data)
";
    assert_faults("run.py", host, &["out-of-bounds", ARGUMENT]);
}

#[test]
fn a_kernel_that_several_entry_points_make_is_still_known() {
    let host = r#"
        struct Thread { cl::Kernel kernel; cl::Program program; };
        void start(Thread &thread) { thread.kernel = cl::Kernel(thread.program, "scale"); }
        void step(Thread &thread) { thread.kernel.setArg(«1¦2», 100); }
        void first(Thread &thread) { if (is_new()) start(thread); step(thread); }
        void second(Thread &thread) { if (is_new()) start(thread); step(thread); }
        void third(Thread &thread) { if (is_new()) start(thread); step(thread); }"#;
    assert_faults("main.cpp", host, &[ARGUMENT]);
}

/// A C++ host whose `run` has this body, and the kernel `scale` as `kernel`.
fn cpp_host(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}
        void run(cl::CommandQueue queue, cl::Buffer data, std::vector<float> all) {{
            cl::Program program(context, read_file(\"k.cl\"));
            program.build();
            cl::Kernel kernel(program, \"scale\");
            kernel.setArg(0, data);
            {body}
        }}"
    )
}

/// A Python host that goes on with these lines, and has the kernel `scale` as `kernel`.
fn python_host(lines: &str) -> String {
    format!(
        "import numpy as np\nimport pyopencl as cl\n\
         kernel = cl.Program(context, open('k.cl').read()).build().scale\n{lines}\n"
    )
}

#[test]
fn a_number_has_the_type_of_what_holds_it() {
    for (declarations, body) in [
        ("", "kernel.setArg«<cl_int>¦»(1, all.size());"),
        ("", "«index_t¦auto» count = all.size(); kernel.setArg(1, count);"),
        ("", "kernel.setArg(1, «(index_t)¦»all.size());"),
        ("", "size_t size = 8; const «int¦auto» &count = size; kernel.setArg(1, count);"),
        ("", "«int¦size_t» count = 1; count += all.size(); kernel.setArg(1, count);"),
        ("", "kernel.setArg(1, «1¦1ll» << all.size());"),
        ("", "kernel.setArg(1, std::min<«int¦double»>(8ll, 9ll));"),
        ("auto count() -> «int¦double» { return 8.0; }", "kernel.setArg(1, count());"),
        ("«index_t¦auto» count() { return 8.0; }", "kernel.setArg(1, count());"),
        (
            "template <class T> void set(cl::Kernel &kernel, T count) { kernel.setArg(1, count); }",
            "set«<index_t>¦»(kernel, all.size());",
        ),
        ("", "size_t count = 8; [&, count = «(int)¦»count] { kernel.setArg(1, count); }();"),
    ] {
        assert_faults("main.cpp", &cpp_host(declarations, body), &[ARGUMENT]);
    }
}

#[test]
fn a_stream_operator_may_set_arguments() {
    let body =
        "«kernel << 100;¦» queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(8));";
    assert_faults("main.cpp", &cpp_host("", body), &[ARGUMENT]);
}

#[test]
fn python_that_changes_a_list_or_expects_a_failure() {
    for lines in [
        "all = [data, np.int32(8), 3]\n«del all[2]¦»\nkernel(queue, (8,), None, *all)",
        "all = [data]\n«all[1:] = [np.int32(8)]¦»\nkernel(queue, (8,), None, *all)",
        "with «pytest.raises(TypeError)¦lock»:\n    kernel(queue, (8,), None, data)",
    ] {
        assert_faults("run.py", &python_host(lines), &[ARGUMENT]);
    }
}

#[test]
fn a_template_that_cannot_be_checked_may_hold_the_kernel() {
    let host = r#"
import pyopencl as cl
«TEXT = """
% for name in names:
__kernel void scale(__global ${name} *data) { data[0] = 0; }
% endfor
"""¦»
def run(text):
    cl.Kernel(cl.Program(context, text).build(), "scale")(queue, (8,), None, data)
"#;
    assert_faults("run.py", host, &[ARGUMENT]);
}

#[test]
fn a_size_that_may_change_through_an_alias_is_not_known() {
    for (declarations, body) in [
        ("", "size_t *to = &one; «to[0] = 64;¦»"),
        ("", "size_t *to = &two[1]; «to[0] = 64;¦» one = two[1];"),
        ("", "«*(two + 1) = 64;¦» one = two[1];"),
        ("", "«size_t *to = two; to++; two[1] = 7; *to = 64;¦» one = two[1];"),
        ("", "«many.at(0) = 64;¦» one = many[0];"),
        ("", "«size_t &first = many.at(0); first = 64;¦» one = many[0];"),
        ("", "size_t *to = many.data(); «to[0] = 64;¦» one = many[0];"),
        ("", "«choose(many.data());¦» one = many[0];"),
        ("", "«std::fill(many.begin(), many.end(), 64);¦» one = many[0];"),
        ("", "for (auto «&¦»size : many) size = 64; one = many[0];"),
        ("", "auto «&¦»[first, second] = two; first = 64; one = two[0];"),
        ("", "std::array<size_t, «4¦3»> sizes = {1, 1, 1}; one = sizes.size();"),
        ("", "size_t other; «(one ? one : other) = 64;¦»"),
        ("", "«auto to = std::ref(one); to.get() = 64;¦»"),
        (
            "",
            "one = 64; size_t used; auto read = [«one, &used¦&»] { used = one; }; one = 7; read(); one = used;",
        ),
        ("", "one = 64; [«=¦&»]() mutable { one = 7; }();"),
        ("size_t &same(size_t &it) { return it; }", "«same(one) = 64;¦»"),
        ("struct Sizes { size_t x; };", "Sizes a{64}; auto «¦&»b = a; b.x = 7; one = a.x;"),
        (
            "struct Setter { size_t «&¦»to; Setter(size_t &it) : to(it) {} void set() { to = 64; } };",
            "Setter(one).set();",
        ),
        ("", "one = («real¦int»)15 / 2 * 8 + 4;"),
        ("", "one = -1 < «0u¦0» ? 7 : 64;"),
    ] {
        let body = format!(
            "size_t one = 7, two[2] = {{7, 7}}; std::vector<size_t> many = {{7, 7}}; {body}
             kernel.setArg(1, 100);
             queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(128), cl::NDRange(one));"
        );
        assert_faults("main.cpp", &cpp_host(declarations, &body), &[SIZE]);
    }
}

#[test]
fn a_python_size_changes_only_as_python_changes_it() {
    for lines in [
        "all = «(64,)¦[64]»\nother = all\nother += (1, 1)\nsize = (len(all),)",
        "size = (64,)\n«[print(size) for size in [(7,)]]¦for size in [(7,)]: pass»",
        "all = {'size': (7,)}\n«all |= {'size': (64,)}¦»\nsize = all['size']",
        "size = dict({'size': (7,)}«, **others()¦»)['size']",
        "size = np.arange(7«, step=2¦»).shape",
        "class Sizes:\n    def __init__(self, given):\n        self.x = 7\n        \
         «self.__dict__.update(given)¦»\nsize = (Sizes(given()).x,)",
    ] {
        let lines = format!("{lines}\nkernel(queue, (128,), size, data, np.int32(8))");
        assert_faults("run.py", &python_host(&lines), &[SIZE]);
    }
}
