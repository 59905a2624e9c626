pub struct Options {
    pub places: crate::base::places::Places,
    pub search: crate::transcript::Search,
    pub rules: Vec<std::path::PathBuf>,
    pub theme: Option<String>,
    pub ascii: bool,
    pub no_sandbox: bool,
    pub is_demo: bool,
}
pub fn open(_: Options) -> anyhow::Result<()> {
    Ok(())
}
pub fn demo(_: Option<&str>, _: bool, _: Option<&std::path::Path>) -> anyhow::Result<()> {
    Ok(())
}
