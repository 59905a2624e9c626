//! The common cmdlets: their aliases, their parameters, and what they do.
//!
//! Lists are strings with spaces between the names. A new cmdlet gets a row in `CMDLETS`.

use CmdletEffect::*;

use crate::base::words::listed;

/// What a cmdlet does, as far as rules care.
#[derive(Clone, Copy, PartialEq)]
pub enum CmdletEffect {
    /// It does to its `Path`, and to its `Destination`, what this program does to its operands.
    Like(&'static str),
    /// It writes its `Value`, or else what is piped into it, to its `Path`.
    WritesInput,
    MakesItem,
    Renames,
    Searches,
    Downloads,
    Packs,
    Unpacks,
    /// It puts out the files in its `Path`.
    ListsFolder,
    /// It puts out its `Path`.
    FindsPath,
    JoinsPath,
    FindsProgram,
    /// It puts out some or all of what is piped into it.
    Filters,
    Prints,
    RunsCode,
    StartsProgram,
    /// It changes what later words mean.
    Redefines,
    Nothing,
}

pub struct Cmdlet {
    pub name: &'static str,
    aliases: &'static str,
    /// The parameters that arguments without a name go to, in order.
    pub positional: &'static str,
    /// Its other parameters that take a value.
    pub valued: &'static str,
    pub switches: &'static str,
    pub effect: CmdletEffect,
}

const fn cmdlet(
    name: &'static str,
    aliases: &'static str,
    [positional, valued, switches]: [&'static str; 3],
    effect: CmdletEffect,
) -> Cmdlet {
    Cmdlet {
        name,
        aliases,
        positional,
        valued,
        switches,
        effect,
    }
}

/// The aliases that are the names of Unix programs which do the same.
const NAMESAKES: &str = "rm cp mv cat ls cd pushd popd pwd echo tee mkdir";

const ITEM_FILTERS: &str = "LiteralPath Filter Include Exclude Credential Stream";
const CONTENT: [&str; 3] = [
    "Path Value",
    "LiteralPath Encoding Filter Include Exclude Stream",
    "NoNewline Force PassThru AsByteStream",
];
const OUTPUT: [&str; 3] = [
    "Path Encoding",
    "FilePath LiteralPath InputObject Width Variable Delimiter Depth UseQuotes",
    "Append Force NoClobber NoNewline NoTypeInformation",
];
const TRANSFER: [&str; 3] = [
    "Path Destination",
    ITEM_FILTERS,
    "Recurse Force PassThru Container",
];
const LOCATION: [&str; 3] = ["Path", "LiteralPath StackName", "PassThru"];
const WEB: [&str; 3] = [
    "Uri",
    "OutFile InFile Method Headers Body ContentType TimeoutSec UserAgent",
    "UseBasicParsing",
];
const ARCHIVE: [&str; 3] = [
    "Path DestinationPath",
    "LiteralPath CompressionLevel",
    "Force Update PassThru",
];
const NONE: [&str; 3] = ["", "", ""];

#[rustfmt::skip]
const CMDLETS: &[Cmdlet] = &[
    cmdlet("Remove-Item", "rm ri del erase rd rmdir", ["Path", ITEM_FILTERS, "Recurse Force"],
        Like("rm")),
    cmdlet("Copy-Item", "cp cpi copy", TRANSFER, Like("cp")),
    cmdlet("Move-Item", "mv mi move", TRANSFER, Like("mv")),
    cmdlet("Rename-Item", "ren rni", ["Path NewName", "LiteralPath", "Force PassThru"], Renames),
    cmdlet("New-Item", "ni", ["Path", "Name ItemType Type Value Target", "Force"], MakesItem),
    cmdlet("New-Item", "mkdir md", ["Path", "Name", "Force"], Like("mkdir")),
    cmdlet("Get-Content", "cat gc type", [
        "Path",
        "LiteralPath TotalCount Head First Tail Last Encoding Delimiter ReadCount Filter Include \
            Exclude Stream",
        "Raw Wait Force AsByteStream",
    ], Like("cat")),
    cmdlet("Import-Csv", "ipcsv", ["Path Delimiter", "LiteralPath Header Encoding", ""],
        Like("cat")),
    cmdlet("Format-Hex", "fhx", ["Path", "LiteralPath Count Offset Encoding", ""], Like("cat")),
    cmdlet("Select-String", "sls", [
        "Pattern Path",
        "LiteralPath InputObject Context Include Exclude Encoding",
        "SimpleMatch CaseSensitive Quiet List NotMatch AllMatches Raw NoEmphasis",
    ], Searches),
    cmdlet("Set-Content", "", CONTENT, WritesInput),
    cmdlet("Add-Content", "ac", CONTENT, WritesInput),
    cmdlet("Clear-Content", "clc", ["Path", ITEM_FILTERS, "Force"], Like("truncate")),
    cmdlet("Out-File", "", OUTPUT, WritesInput),
    cmdlet("Tee-Object", "tee", OUTPUT, WritesInput),
    cmdlet("Export-Csv", "epcsv", OUTPUT, WritesInput),
    cmdlet("Export-Clixml", "", OUTPUT, WritesInput),
    cmdlet("Set-Item", "si", CONTENT, WritesInput),
    cmdlet("Invoke-WebRequest", "iwr", WEB, Downloads),
    cmdlet("Invoke-RestMethod", "irm", WEB, Downloads),
    cmdlet("Compress-Archive", "", ARCHIVE, Packs),
    cmdlet("Expand-Archive", "", ARCHIVE, Unpacks),
    cmdlet("Set-Location", "cd sl chdir", LOCATION, Like("cd")),
    cmdlet("Push-Location", "pushd", LOCATION, Like("pushd")),
    cmdlet("Pop-Location", "popd", LOCATION, Like("popd")),
    cmdlet("Get-Location", "pwd gl", NONE, Like("pwd")),
    cmdlet("Get-ChildItem", "ls dir gci", [
        "Path Filter",
        "LiteralPath Include Exclude Depth Attributes",
        "Recurse Force File Directory Hidden Name",
    ], ListsFolder),
    cmdlet("Get-Item", "gi", ["Path", ITEM_FILTERS, "Force"], FindsPath),
    cmdlet("Resolve-Path", "rvpa", ["Path", "LiteralPath", "Relative"], FindsPath),
    cmdlet("Test-Path", "", ["Path", "LiteralPath PathType", "IsValid"], Nothing),
    cmdlet("Join-Path", "", ["Path ChildPath", "", "Resolve"], JoinsPath),
    cmdlet("Get-Command", "gcm", ["Name", "CommandType", "All"], FindsProgram),
    cmdlet("Where-Object", "where ?", NONE, Filters),
    cmdlet("Sort-Object", "sort", NONE, Filters),
    cmdlet("Select-Object", "select", ["Property", "First Last Skip ExpandProperty", "Unique"],
        Filters),
    cmdlet("ForEach-Object", "foreach %", NONE, Nothing),
    cmdlet("Measure-Object", "measure", NONE, Nothing),
    cmdlet("Format-Table", "ft", NONE, Nothing),
    cmdlet("Format-List", "fl", NONE, Nothing),
    cmdlet("Write-Output", "echo write", ["InputObject", "", "NoEnumerate"], Prints),
    cmdlet("Invoke-Expression", "iex", ["Command", "", ""], RunsCode),
    cmdlet("Start-Process", "start saps", [
        "FilePath ArgumentList",
        "Args WorkingDirectory Verb WindowStyle RedirectStandardOutput RedirectStandardError",
        "Wait NoNewWindow PassThru",
    ], StartsProgram),
    cmdlet("Set-Alias", "sal", NONE, Redefines),
    cmdlet("New-Alias", "nal", NONE, Redefines),
    cmdlet("Set-Variable", "set sv", NONE, Redefines),
    cmdlet("New-Variable", "nv", NONE, Redefines),
];

impl Cmdlet {
    /// The cmdlet with this name or alias, in any case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let lower_name = name.to_ascii_lowercase();
        CMDLETS.iter().find(|cmdlet| {
            cmdlet.name.eq_ignore_ascii_case(name)
                || (!name.is_empty() && listed(cmdlet.aliases, &lower_name))
        })
    }

    /// The Unix program whose name is one of its aliases.
    pub fn namesake(&self) -> Option<&'static str> {
        let mut aliases = self.aliases.split_whitespace();
        aliases.find(|alias| listed(NAMESAKES, alias))
    }

    /// Whether a rule could miss something if one of its arguments is not understood.
    pub fn needs_all_arguments(&self) -> bool {
        !matches!(
            self.effect,
            ListsFolder | FindsPath | FindsProgram | Filters | Prints | Downloads | Nothing
        )
    }
}
