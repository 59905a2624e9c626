use crate::shell::testing::{ENV, commands};
use crate::shell::{CommandLine, ShellLanguage};

fn analysed(text: &str) -> CommandLine {
    ShellLanguage::PowerShell.analyse(text, &ENV)
}

#[track_caller]
fn parsed(text: &str) -> CommandLine {
    let line = analysed(text);
    assert!(line.unparsed.is_empty(), "{text} was not understood");
    line
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(commands(&parsed(text)), expected, "{text}");
}

/// A target is shown as its access, its path from `/shop`, `/**` for a tree, and its content.
#[track_caller]
fn check_files(text: &str, expected: &[&str]) {
    let mut shown = Vec::new();
    for target in parsed(text).commands.iter().flat_map(|each| &each.targets) {
        let path = target.path.strip_prefix("/shop/").unwrap_or(&target.path);
        let tree = if target.is_tree { "/**" } else { "" };
        let content = target.content.as_ref();
        let content = content.map(|text| format!(" <{}>", text.trim_end()));
        let content = content.unwrap_or_default();
        shown.push(format!("{:?} {path}{tree}{content}", target.access));
    }
    assert_eq!(shown, expected, "{text}");
}

#[test]
fn quotes_and_escapes_are_those_of_powershell() {
    check(r#"a "b c\"; d"#, &[r"a b c\", "d"]);
    check(r#"a 'it''s' "`"b"" `$c" d`;e"#, &[r#"a it's "b" $c d;e"#]);
    check("a `\r\n  b\r\nc", &["a b", "c"]);
    check("a @'\nb 'c' $(d)\n'@ e", &["a b 'c' $(d) e"]);
    check("a @\"\n$(b)\n\"@", &["b", "a $(b)"]);
    check("a “b; c” d#e # f", &["a b; c d#e"]);
    check("<# a\nb #> c --% d; $e", &["c d; $e"]);
    check("a --b=c,d -e:f -g.h", &["a --b=c,d -e:f -g.h"]);
}

#[test]
fn a_program_has_one_name() {
    check(r"& 'C:\My Git\Git.EXE' push", &["C:/My Git/git push"]);
    check(r"NPM.cmd test; .\gradlew.bat", &["npm test", "./gradlew"]);
    check(r". .\Build.ps1; 7z a", &["./Build.ps1", "7z a"]);
    check("$G = 'git'; & $g push", &["git push"]);
    check("DEL a -r -fo", &["Remove-Item a -Recurse -Force"]);
}

#[test]
fn commands_are_found_within_statements() {
    check("a && b || c | d\n| e", &["a", "b", "c", "d", "e"]);
    check(
        "if (a) { b } elseif (!(c)) { d }\nelse { e }",
        &["a", "b", "c", "d", "e"],
    );
    check(
        "try { a } catch [IO.IOException] { b } finally { c }",
        &["a", "b", "c"],
    );
    check(
        "for ($i = 0; $i -lt 2; $i++) { a }; do { b } until (c)",
        &["a", "b", "c"],
    );
    check(
        "switch -Regex (a) { 'x' { b } default { c } }",
        &["a", "b", "c"],
    );
    check(
        "$x = a; [int]$y = @{ k = b }.k; \"$((c).Count)\"",
        &["a", "b", "c"],
    );
    check(":outer while (a) { b; break outer }", &["a", "b"]);
    check("function f { a }", &[]);
    check("function f { a }; F", &["a"]);
}

#[test]
fn values_are_followed() {
    check("foreach ($b in 'x', 'y') { a $b }", &["a x", "a y"]);
    check(
        "'x', 'y' | % { a \"$_.z\" }",
        &["a x.z", "a y.z", "ForEach-Object ${…}"],
    );
    check("$f = @('push'); $f += '-f'; git @f", &["git push -f"]);
    check(
        "if (a) { $x = 1 } else { $x = 2 }; b $x",
        &["a", "b 1", "b 2"],
    );
}

#[test]
fn other_shells_are_followed() {
    for text in [
        "cmd /c 'cd api && git push'",
        "CMD.exe /d /C git push",
        "cmd /c 'set A=1&& call git.exe push 2>nul'",
        "powershell -NoProfile -ExecutionPolicy Bypass -Command \"git push\"",
        "pwsh -c { git push }",
        "bash -c 'git push'",
        "iex 'git push'",
        "Start-Process git -ArgumentList 'push' -Wait",
    ] {
        assert!(
            commands(&parsed(text)).contains(&"git push".into()),
            "{text}"
        );
    }
}

#[test]
fn cmdlets_touch_files() {
    check_files(r"rm a, ..\b -Recurse", &["Delete a/**", "Delete /b/**"]);
    check_files(r"ri -LiteralPath '\\?\D:\a' -EA 0", &["Delete /d/a"]);
    check_files(r"rm a -WhatIf; rm Env:\A; rm HKCU:\a", &[]);
    check_files(
        "rm -rf a; rm b -Recurse:$false",
        &["Delete a/**", "Delete b"],
    );
    check_files("gci src -Filter *.o | rm", &["Delete src/*.o"]);
    check_files("ls src | % { del $_.FullName }", &["Delete src/*"]);
    check_files(
        r"cd api; gc -Tail 5 ~\a, b",
        &["Read /home/me/a", "Read api/b"],
    );
    check_files("sls -Pattern a b", &["Read b"]);
    check_files(r"Set-Content -Value 'x\y' a", &[r"Write a <x\y>"]);
    check_files("'x' | Out-File -FilePath a utf8", &["Write a <x>"]);
    check_files(
        "echo x >> a; b *> $null; c 2> d",
        &["Write a <x>", "Write d"],
    );
    check_files("copy a.txt -Dest out", &["Read a.txt", "Write out/a.txt"]);
    check_files(
        "ren src/a.txt b.txt",
        &["Delete src/a.txt/**", "Write src/b.txt"],
    );
    check_files("ni src -Name a; ni b -Type Directory", &["Write src/a"]);
    check_files(
        "del (Join-Path $env:TEMP a)",
        &["Delete /home/me/AppData/Local/Temp/a"],
    );
    check_files(r"del $dir\a", &["Delete /$/$dir/a"]);
    check_files(r"git -C api rm src\a", &["Delete api/src/a"]);
    check_files(r"cmd /c rd /s /q a\b c", &["Delete a/b/**", "Delete c/**"]);
}

#[test]
fn the_last_program_decides_the_exit_code() {
    for (text, expected) in [
        ("a; b", &["b"][..]),
        ("a && b", &["a", "b"]),
        ("a; if ($?) { b }", &["a", "b"]),
        ("a || b", &[]),
        ("a | b", &["b"]),
        ("a 2>&1 | select -Last 3; echo done", &["a"]),
        ("a | select -First 3", &["Select-Object"]),
        ("a; exit $LASTEXITCODE", &["a"]),
        ("a; exit 0", &[]),
    ] {
        let line = parsed(text);
        let deciding = line.commands.iter().filter(|each| each.decides_status);
        let programs: Vec<&str> = deciding.map(|each| each.program()).collect();
        assert_eq!(programs, expected, "{text}");
    }
}

#[test]
fn what_is_beyond_the_reader_is_unparsed() {
    for text in [
        "a 'open",
        "a <# open",
        "if (a) { b",
        "a <<EOF\nb\nEOF",
        "class A { }",
        "& $tool push",
        "iex $code",
        "Start-Process $tool push",
        "Set-Alias g git",
        "Remove-Item @options",
        "Remove-Item -Novel a",
        "[IO.File]::Delete('a')",
        "(Get-Item a).Delete()",
        "function f($x) { git $x }; f push",
        "function f { f }; f",
        "cmd /c 'for %f in (*) do del %f'",
        &"(".repeat(10_000),
        &format!("{}1", "!".repeat(10_000)),
        &format!("$a{}", ".b".repeat(10_000)),
        &format!("$a = 'x'; {}", "$a = $a + $a; ".repeat(60)),
    ] {
        assert!(!analysed(text).unparsed.is_empty(), "{text}");
    }
}

#[test]
fn any_text_can_be_analysed() {
    let pieces = "a é $a $env:b ' \" ` ( ) { } [ ] @ $ ${ . , ; | & > 2 - -r : :: = + % # <# #> \\ \
        ~ – “ if foreach function switch rm cd cmd /c pwsh iex start --% @' '@ ls ren";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "; 12]).chain(["\n"]).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50_000 {
        let picks = (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]);
        let text: String = picks.collect();
        for command in analysed(&text).commands {
            assert!(text.get(command.span).is_some(), "{text:?}");
        }
    }
}
