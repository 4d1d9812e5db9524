//! Tables of points: public ones if their folder is given, and otherwise generated ones.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::Setting;

pub struct DataSet {
    pub file: &'static str,
    pub points: usize,
    pub dimensions: usize,
    pub clusters: usize,
}

pub const S1: DataSet = DataSet { file: "s1.csv", points: 5_000, dimensions: 2, clusters: 15 };
pub const IRIS: DataSet = DataSet { file: "iris.csv", points: 150, dimensions: 4, clusters: 3 };

impl DataSet {
    /// The table's path, and what to call it.
    pub fn find(&self, setting: &Setting, scratch: &Path) -> Result<(PathBuf, String)> {
        let Some(folder) = &setting.data else {
            return Ok((self.generate(scratch)?, format!("generated like {}", self.file)));
        };
        let path = folder.join(self.file);
        ensure!(path.is_file(), "there is no {}", path.display());
        Ok((path, self.file.into()))
    }

    /// Writes Gaussian clusters, with whole coordinates near 10^5 to 10^6.
    pub fn generate(&self, scratch: &Path) -> Result<PathBuf> {
        self.generate_with(scratch, 0)
    }

    /// The same, cut off after so many decimals.
    pub fn generate_with(&self, scratch: &Path, decimals: usize) -> Result<PathBuf> {
        let unit = 10_f64.powi(decimals as i32);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let centres: Vec<f64> =
            (0..self.clusters * self.dimensions).map(|_| rng.random_range(2e5..1e6)).collect();
        let mut text =
            Vec::from_iter((1..=self.dimensions).map(|axis| format!("x{axis}"))).join(",");
        for point in 0..self.points {
            let centre = &centres[point * self.clusters / self.points * self.dimensions..]
                [..self.dimensions];
            for (axis, mean) in centre.iter().enumerate() {
                let value = mean + 3e4 * rng.sample::<f64, _>(StandardNormal);
                let value = (value * unit).floor() / unit;
                write!(text, "{}{value:.decimals$}", if axis == 0 { '\n' } else { ',' })?;
            }
        }
        let path = scratch.join(self.file);
        std::fs::write(&path, text + "\n")?;
        Ok(path)
    }
}

/// The rows of a clean table, without its `label` column.
pub fn read_points(path: &Path) -> Result<Vec<Vec<f64>>> {
    let text = std::fs::read_to_string(path)?;
    let mut lines = text.lines();
    let features =
        lines.next().unwrap_or_default().split(',').filter(|name| *name != "label").count();
    lines
        .map(|line| line.split(',').take(features).map(|cell| Ok(cell.parse()?)).collect())
        .collect()
}
