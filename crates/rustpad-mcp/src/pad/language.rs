//! The highlighting languages. Rustpad accepts any string, but browsers ignore all except these.

const IDS: &str = "abap aes apex azcli bat bicep c cameligo clojure coffeescript cpp csharp csp css \
    dart dockerfile ecl elixir flow9 fsharp go graphql handlebars hcl html ini java javascript json \
    julia kotlin less lexon liquid lua m3 markdown mips msdax mysql objective-c pascal pascaligo perl \
    pgsql php pla plaintext postiats powerquery powershell proto pug python qsharp r razor redis \
    redshift restructuredtext ruby rust sb scala scheme scss shell sol sparql sql st swift \
    systemverilog tcl twig typescript vb verilog xml yaml";

/// Other names and file extensions, in the form that [`squeeze`] gives them.
const ALIASES: &[(&str, &str)] = &[
    ("bat", "batch cmd"),
    ("c", "h"),
    ("clojure", "clj"),
    ("coffeescript", "coffee"),
    ("cpp", "c++ cc cxx hpp cplusplus"),
    ("csharp", "c# cs"),
    ("dockerfile", "docker containerfile"),
    ("elixir", "ex exs"),
    ("fsharp", "f# fs"),
    ("go", "golang"),
    ("graphql", "gql"),
    ("handlebars", "hbs"),
    ("hcl", "terraform tf"),
    ("html", "htm xhtml"),
    ("ini", "cfg conf properties"),
    ("javascript", "js jsx mjs node nodejs ecmascript"),
    ("json", "jsonc json5 jsonl"),
    ("julia", "jl"),
    ("kotlin", "kt kts"),
    ("markdown", "md"),
    ("objective-c", "objc"),
    ("pascal", "delphi"),
    ("perl", "pl"),
    ("pgsql", "postgres postgresql psql"),
    ("plaintext", "text txt plain none"),
    ("powershell", "ps1 pwsh"),
    ("proto", "protobuf"),
    ("pug", "jade"),
    ("python", "py python3"),
    ("qsharp", "q#"),
    ("restructuredtext", "rst"),
    ("ruby", "rb"),
    ("rust", "rs"),
    ("shell", "bash sh zsh shellscript"),
    ("sol", "solidity"),
    ("sql", "sqlite"),
    ("typescript", "ts tsx"),
    ("vb", "visualbasic vbnet"),
    ("xml", "svg"),
    ("yaml", "yml"),
];

/// A language that browsers do not know.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("is not one that Rustpad's editor knows. The nearest are {}; plaintext turns highlighting off", .0.join(", "))]
pub(crate) struct UnknownLanguage(Vec<&'static str>);

/// The id that browsers know for a language's name.
pub(crate) fn resolve(name: &str) -> Result<&'static str, UnknownLanguage> {
    let name = squeeze(name);
    let aliases = ALIASES
        .iter()
        .flat_map(|&(id, names)| names.split(' ').map(move |name| (id, name)));
    let names = IDS.split(' ').map(|id| (id, id)).chain(aliases);
    let mut scored: Vec<(f64, &str)> = Vec::new();
    for (id, known) in names {
        let known = squeeze(known);
        if known == name {
            return Ok(id);
        }
        scored.push((strsim::jaro_winkler(&known, &name), id));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut nearest = Vec::new();
    for (_, id) in scored {
        if nearest.len() < 3 && !nearest.contains(&id) {
            nearest.push(id);
        }
    }
    Err(UnknownLanguage(nearest))
}

fn squeeze(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| c.is_whitespace() || "-_.".contains(c), "")
}
