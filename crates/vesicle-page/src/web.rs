//! Puts the files of `web/` together with a run's data.

use std::io::{self, Write};

use rquickjs::{CatchResultExt, Context, Function, Module, Runtime};
use serde::Serialize;

use crate::frame::Frame;

/// The modules that draw a frame. They use nothing of a browser.
const DRAWING: [&str; 6] = [
    include_str!("../web/markup.js"),
    include_str!("../web/notation.js"),
    include_str!("../web/multiset.js"),
    include_str!("../web/nested.js"),
    include_str!("../web/tissue.js"),
    include_str!("../web/figure.js"),
];

/// The rest of the page's modules, each after those that it imports.
const VIEWER: [&str; 5] = [
    include_str!("../web/run.js"),
    include_str!("../web/account.js"),
    include_str!("../web/source.js"),
    include_str!("../web/chart.js"),
    include_str!("../web/viewer.js"),
];

/// JSON on one line that cannot end the script element which holds it.
pub(crate) fn json(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("the data are plain").replace('<', "\\u003c")
}

/// Modules joined into one, which needs no imports. An import takes one line.
fn joined(modules: &[&str]) -> String {
    let lines = modules.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

pub(crate) fn write_page(out: &mut dyn Write, head: &str, frames: &[Frame]) -> io::Result<()> {
    let (style, body) = (include_str!("../web/page.css"), include_str!("../web/page.html"));
    write!(out, "{}<style>\n{style}</style>\n{body}", include_str!("../web/head.html"))?;
    writeln!(out, "<script type=\"application/jsonl\" id=\"run\">{head}")?;
    for frame in frames {
        writeln!(out, "{}\n{}", frame.outline, frame.detail)?;
    }
    let script = joined(&DRAWING) + &joined(&VIEWER);
    writeln!(out, "</script>\n<script type=\"module\">\n{script}</script>")
}

pub(crate) fn figure(head: &str, frame: &Frame) -> io::Result<String> {
    let runtime = Runtime::new().map_err(io::Error::other)?;
    Context::full(&runtime).map_err(io::Error::other)?.with(|context| {
        let draw = || {
            let (module, loaded) =
                Module::declare(context.clone(), "figure", joined(&DRAWING))?.eval()?;
            loaded.finish::<()>()?;
            let data = (context.json_parse(head)?, context.json_parse(&*frame.detail)?);
            module.get::<_, Function>("figure")?.call(data)
        };
        draw().catch(&context).map_err(|fault| io::Error::other(fault.to_string()))
    })
}
