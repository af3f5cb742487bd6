mod cache; mod diag; mod files; mod lex; mod pp; mod parse; mod pragma; mod source; mod toolchain;
fn with_stack<T>(work: impl FnOnce() -> T) -> T { stacker::maybe_grow(128 << 10, 4 << 20, work) }
pub fn main() {
    let flags = toolchain::gcc::Flags::parse(std::env::args_os().skip(2)).unwrap();
    let input = flags.inputs[0].clone();
    let mut host = toolchain::HostCompiler::new("g++".as_ref(), flags.language_of(&input, "g++".as_ref()), &flags.profile, None).unwrap();
    let mut pp = pp::Preprocessor::new(&flags, &mut host);
    if let Err(e) = pp.run(&input) { eprintln!("error: {e}"); std::process::exit(1) }
    let unit = pp.finish();
    anstream::eprint!("{}", diag::render(&unit.diagnostics, &unit.sources));
    if diag::has_errors(&unit.diagnostics) { std::process::exit(1) }
    if std::env::var_os("DUMP").is_some() { let t=std::time::Instant::now(); let tree = parse::parse(&unit.tokens); eprintln!("{:?}", t.elapsed()); print!("{}", parse::dump(&unit, &tree)); return }
    let f = |o: &mut dyn std::io::Write| pp::print::print(&unit, &mut pp::print::Unedited, !flags.no_line_markers, o);
    match &flags.output { Some(p) => files::write_atomically(p, f), None => f(&mut std::io::stdout()) }.unwrap();
    std::process::exit(0)
}
