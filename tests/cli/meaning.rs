//! `--fix` never changes what clang compiles a program to.
//!
//! Each program is mutated so that it needs options from its host. clang gets those options and
//! cllint does not, so cllint sees faults that are none, and types that are not the real ones.

use fastrand::Rng;

use crate::support::{Folder, Run};

const PROGRAMS: u64 = 400;

/// Tokens are parted by spaces. A `|` parts what the host's build has from what a macro's default
/// may put there instead, and `_` stands for no text.
const DECLARATIONS: &str = "\
const float weights [ 2 ] = { 1 , 2 } ;
static|_ inline float twice ( float x ) { return 2 * x ; }
inline float thrice ( float x ) { return 3 * x ; }
int width ( write_only|_ image2d_t image ) { return get_image_width ( image ) ; }
int height ( const image2d_t image ) { return get_image_height ( image ) ; }
__attribute__((noinline))|_ float first ( global|_ float * p ) { return * p ; }";

const STATEMENTS: &str = "\
for ( int i = 0 ; i < n ; i ++ ) out [ i ] += 1 ;
while ( n < 3 ) out [ n ++ ] = 1 ;
if ( n > 2 ) out [ 0 ] = a ; else out [ 1 ] = a ;
out [ 1 ] = a * a + sin ( a ) ;
out [ 2 ] = native_sqrt ( a ) + mix ( a , 1.0f , 0.5f ) ;
out [ 3 ] = ( abs ( n ) - 5 ) / 2 + get_global_id ( 0 ) ;
{ double|float d = a ; out [ 4 ] = max ( d , 0.1 ) + min ( d , 0.5 ) / 3 ; }
{ int|float m = n ; out [ 5 ] = abs ( m ) / 2 ; }
{ int|float m = n ; out [ 6 ] = m ? a : 1 ; }
{ floats|float4 p = out ; out [ 7 ] = p [ 2 ] ; }
{ colour|float4 c = { a , 1 , 2 , 3 } ; out [ 8 ] = c . g ; }
out [ 9 ] = v [ 1 ] + v . b ;
out [ 10 ] = * ( global|_ char * ) out ;
out [ 11 ] = * ( char * ) out ;
out [ 12 ] = HEX ( 1f ) ;
out [ 13 ] = sizeof QUOTE ( v [ 3 ] ) + QUOTE ( 2f ) [ 1 ] ;
out [ 14 ] = SHOW ( v [ 3 ] ) ;
switch ( n ) { case 1 : out [ 15 ] = 1 ; default : }
printf ( \"%d\" , ( int|long ) n ) ;
s [ get_local_id ( 0 ) ] = a ; barrier ( CLK_GLOBAL_MEM_FENCE ) ; out [ get_global_id ( 0 ) ] = s [ 0 ] ;";

/// What hosts call their macros. Many look like slips, or like habits from C and CUDA.
const NAMES: &str = "\
HOST_A T for_each whlie sqrtf lerp labs __expf uint32_t __shared__ make_float4 asm atomicAdd";

const OPTIONS: [&str; 4] =
    ["-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-single-precision-constant"];

struct Program {
    text: String,
    /// What the host passes.
    options: Vec<String>,
}

struct Generator {
    rng: Rng,
    unused_names: Vec<&'static str>,
    defaults: String,
    options: Vec<String>,
}

impl Generator {
    fn program(seed: u64) -> Program {
        let mut rng = Rng::with_seed(seed);
        let mut unused_names = Vec::from_iter(NAMES.split(' '));
        rng.shuffle(&mut unused_names);
        let options = [rng.choice(OPTIONS).unwrap(), "-DHEX(x)=0x##x", "-DQUOTE(x)=#x"];
        let options = options.map(String::from).into();
        let mut generator = Self { rng, unused_names, defaults: String::new(), options };
        let declaration = generator.line_of(DECLARATIONS);
        let body = [(); 2].map(|()| generator.line_of(STATEMENTS)).join("\n");
        let text = format!(
            "{}#define SHOW(x) (out[0] = x, #x)[0] + sizeof #x\n\
             typedef struct {{ float r, g, b, a; }} colour;\ntypedef global float *floats;\n{declaration}\n\
             kernel void k(global float *out, local float *s, float4 v, float a, int n) {{\n\
             {body}\n}}\n",
            generator.defaults
        );
        Program { text, options: generator.options }
    }

    fn line_of(&mut self, lines: &str) -> String {
        let line = self.rng.choice(Vec::from_iter(lines.lines())).unwrap();
        let mut tokens = Vec::from_iter(line.split(' ').map(|token| self.with_default(token)));
        if self.rng.bool() {
            self.move_to_host(&mut tokens);
        }
        let blank = |rng: &mut Rng| match rng.u8(..40) {
            0..4 => '\n',
            4 => '\u{a0}',
            _ => ' ',
        };
        tokens.iter().fold(String::new(), |text, it| format!("{text}{it}{}", blank(&mut self.rng)))
    }

    /// Makes `real|default` a macro that the host overrides, or that an `#ifdef` chooses.
    fn with_default(&mut self, token: &str) -> String {
        let Some((real, default)) = token.split_once('|') else { return token.to_owned() };
        let (name, default) = (format!("M{}", self.options.len()), default.replace('_', ""));
        if self.rng.bool() {
            self.defaults += &format!("#ifndef {name}\n#define {name} {default}\n#endif\n");
            self.options.push(format!("-D{name}={real}"));
            name
        } else {
            self.options.push(format!("-D{name}"));
            format!("\n#ifdef {name}\n{real}\n#else\n{default}\n#endif\n")
        }
    }

    /// Replaces a run of tokens with a macro that only the host defines.
    fn move_to_host(&mut self, tokens: &mut Vec<String>) {
        let start = if self.rng.bool() { 0 } else { self.rng.usize(..tokens.len()) };
        let length = if self.rng.bool() { 1 } else { self.rng.usize(1..=tokens.len() - start) };
        let body = tokens[start..start + length].join(" ");
        if body.contains('#') {
            return;
        }
        let name = self.unused_names.pop().unwrap();
        let head = if self.rng.bool() { name.to_owned() } else { format!("{name}(unused)") };
        self.options.push(format!("-D{head}={body}"));
        let end = if self.rng.bool() { "\n" } else { "" };
        tokens.splice(start..start + length, [head.replace("unused", "n") + end]);
    }
}

/// The optimized LLVM IR, or clang's errors.
fn compile(folder: &Folder, text: &str, options: &[String]) -> Result<String, String> {
    let arguments = "-x cl -target spir64 -O1 -S -emit-llvm -w -o - -";
    let run = Run::of(folder.command_of("clang-22", arguments).args(options), text);
    if run.status == 0 { Ok(run.stdout) } else { Err(run.stderr) }
}

#[test]
fn safe_fixes_keep_what_clang_compiles() {
    let (folder, programs) =
        (Folder::with(&[]), Vec::from_iter((0..PROGRAMS).map(Generator::program)));
    for (seed, program) in programs.iter().enumerate() {
        folder.write(&format!("{seed}.cl"), &program.text);
    }
    let run = folder.run("--fix --format short");
    assert!(run.status < 2, "{}", run.stderr);

    let (mut compared, mut harmed) = (0, Vec::new());
    for (seed, Program { text, options }) in programs.iter().enumerate() {
        let fixed = folder.read(&format!("{seed}.cl"));
        if fixed == *text {
            continue;
        }
        // Not every mutation leaves a valid program.
        let Ok(before) = compile(&folder, text, options) else { continue };
        compared += 1;
        let after = compile(&folder, &fixed, options);
        if after.as_ref() != Ok(&before) {
            let errors = after.err().unwrap_or_default();
            harmed.push(format!("seed {seed}, {options:?}\n{text}\nbecame\n{fixed}\n{errors}"));
        }
    }
    println!("{compared} fixed programs were compared");
    assert!(harmed.is_empty(), "{} were harmed. The first: {}", harmed.len(), harmed[0]);
    assert!(compared > PROGRAMS / 5, "too few programs were both valid and fixed");
}
