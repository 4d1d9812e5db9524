//! The arguments that name a system and fill its parameters.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use vesicle::{Compiled, Dialect, Model, read_table};

use crate::failure::{Failure, fault, show, tell};

#[derive(clap::Args)]
pub struct Input {
    /// A .psys, .ron or .pli file, or the name of a bundled system
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Give a parameter a value, such as k=3 or 'points=[[1,2],[3,4]]'
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Fill a parameter from a table of numbers, such as a CSV file
    #[arg(long, value_name = "NAME=TABLE", value_parser = assignment)]
    data: Vec<(String, String)>,
    /// Read a .pli file as P-Lingua 4 or 5 [default: as the file shows]
    #[arg(long, value_name = "4|5")]
    dialect: Option<Dialect>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() && !value.is_empty() => {
            Ok((name.trim().into(), value.into()))
        }
        _ => Err("expected a parameter's name, `=` and what it gets, with no spaces between"),
    }
}

impl Input {
    /// The files that it reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let tables = self.data.iter().map(|(_, path)| Path::new(path));
        tables.chain([self.file.as_path()])
    }

    pub fn gives_values(&self) -> bool {
        !self.set.is_empty() || !self.data.is_empty()
    }

    /// `seed` serves `random()` in a P-Lingua file.
    pub fn compile(&self, seed: u64) -> Result<Compiled, Failure> {
        compile(self.load()?.set_seed(seed))
    }

    pub fn load(&self) -> Result<Model, Failure> {
        let mut given = BTreeSet::new();
        if let Some((name, _)) =
            self.set.iter().chain(&self.data).find(|(name, _)| !given.insert(name))
        {
            return Err(fault(format!("the parameter `{name}` is given twice")).into());
        }
        let mut model = Model::open(&self.file)?;
        if let Some(dialect) = self.dialect {
            if model.system().is_some() {
                return Err(fault("`--dialect` is only for .pli files").into());
            }
            model.set_dialect(dialect);
        }
        for (name, value) in &self.set {
            model.set_expression(name, value)?;
        }
        for (name, path) in &self.data {
            let table = read_table(path, &[])?;
            tell(&format!("{name}: {table}"));
            model.set_table(name, &table);
        }
        Ok(model)
    }
}

/// Also shows what was ignored in reading it, which no command may pass over.
pub fn compile(model: &Model) -> Result<Compiled, Failure> {
    let compiled = model.compile()?;
    if !compiled.reading_warnings().is_empty() {
        show(compiled.reading_warnings(), compiled.sources());
    }
    Ok(compiled)
}
