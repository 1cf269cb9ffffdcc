//! The one table of finding codes. `explain` and `docs/findings.md` are made from it.

use std::fmt;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The input is invalid, or has no form on the other side.
    Error,
    /// Converted, but rows can differ, or the org needs a set-up step.
    Warning,
    /// Converted with the same rows; worth knowing.
    Note,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["error", "warning", "note"][*self as usize])
    }
}

macro_rules! codes {
    ($($name:ident $id:literal $title:literal $why:literal $action:literal;)*) => {
        /// The kind of a finding. Its identifier, such as `E0203`, never changes meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code { $(#[doc = concat!($id, ": ", $title, ".")] $name,)* }

        impl Code {
            /// Every code, in the order of the manual.
            pub const ALL: &[Code] = &[$(Code::$name),*];
            const TEXTS: &[[&str; 4]] = &[$([$id, $title, $why, $action]),*];
        }
    };
}

codes! {
    NotADefinition "E0101" "Not a definition"
        "The file is empty, is not text, or holds something other than a DPE or a BDT."
        "Pass a BatchCalcJobDefinition or a batch data transform, saved as UTF-8.";
    Malformed "E0102" "Malformed XML or JSON"
        "The text breaks the rules of its format: it is cut short, has a second root, a repeated key, a DTD or merge-conflict markers."
        "Repair the file at the place shown, or export it again.";
    Limit "E0103" "Past a limit"
        "Size, nesting and node count are bounded well above real use, so that a hostile file cannot exhaust memory."
        "Split the definition or the formula.";
    Missing "E0104" "Missing element"
        "The format requires this element or property."
        "Add it.";
    BadValue "E0105" "Bad value"
        "The value is not of the kind that the element takes, or is not one of its choices."
        "Correct the value.";
    Repeated "E0106" "Element given twice"
        "The element can occur once. Picking one of the two could change the result."
        "Delete one of them.";
    NotBatch "E0107" "Not a batch transform"
        "Streaming and DCSQL transforms are SQL text, not a graph of nodes."
        "Rebuild it as a batch data transform, or leave it out.";
    Settings "E0108" "Bad settings"
        "The settings file, or a metadata file of the project, cannot be used as written."
        "Correct the file.";
    File "E0109" "File cannot be read or written"
        "The operating system refused, or the write would have replaced an input or a file that was edited by hand."
        "Check the path, its permissions and the free space.";
    Usage "E0111" "Wrong usage"
        "The command's arguments do not fit together, or do not fit what the input holds."
        "See `dpe-bdt help COMMAND`.";
    Data "E0112" "Rows cannot be read"
        "Each source object needs one CSV file with a column per field that is read, and values of the fields' types."
        "Export with the Bulk API, or write numbers as 1234.5, dates as 2024-01-31 and booleans as true or false.";
    Unknown "W0110" "Unknown element"
        "This release does not know the element, so the other format does not get it. Converting to the same side keeps it."
        "Check whether it affects the rows, and rebuild it by hand if so.";
    UnknownNode "E0201" "Unknown node"
        "A node reads from a name that no node has, or from an output."
        "Correct the name.";
    Duplicate "E0202" "Duplicate name"
        "Nodes, variables, the fields of a node and the targets of an output need names that differ by more than letter case."
        "Rename one of them.";
    UnknownField "E0203" "Unknown field"
        "The node's input does not put out this field. A DPE join passes on only the fields that it lists."
        "Correct the name, or add the field upstream.";
    UnknownVariable "E0204" "Unknown variable"
        "The definition declares no input variable of this name."
        "Correct the name, or declare the variable.";
    UnknownFunction "E0205" "Unknown function"
        "DPE formulas have no function of this name."
        "Correct the name.";
    ArgumentCount "E0206" "Wrong number of arguments"
        "The function does not take this many arguments."
        "Add or remove arguments.";
    FormulaSyntax "E0207" "Formula cannot be read"
        "The formula breaks the grammar of its language."
        "Correct the formula at the place shown.";
    Cycle "E0208" "Cycle"
        "Nodes, or the formulas of one node, depend on each other."
        "Break the cycle.";
    FilterLogic "E0209" "Bad filter logic"
        "Filter logic is made of criterion numbers, AND, OR, NOT and parentheses."
        "Correct the logic.";
    InvalidNode "E0210" "Invalid node"
        "The node's parts do not fit together, as with a join that has no keys or has one node on both sides."
        "Correct the node.";
    TypeMismatch "E0211" "Types do not fit"
        "No conversion exists between the two types, as from a date to a number."
        "Change the formula or the declared type.";
    VariableValue "E0212" "Bad variable value"
        "The value does not fit the variable's type."
        "Write numbers as 1234.5, dates as 2024-01-31, and date-times as 2024-01-31T09:00:00Z.";
    DataCloudRule "E0213" "Data Cloud would refuse this"
        "A transform cannot read and write one object or write it twice, must map each primary key, and has limits on names."
        "Change the transform as the message says.";
    NeverTrue "W0220" "Value is read as null"
        "The value is null, or is text that Spark reads as null since it is not of the type that it is used as. A comparison with it is never true."
        "Correct the value, or test for null instead.";
    WindowTies "W0221" "Row order is arbitrary"
        "The window is sorted by nothing but its partition, so every row ties and two runs can number them differently."
        "Sort by a field that tells the rows apart, unless any row will do.";
    DeadNode "W0222" "Node leads to no output"
        "Nothing is written from this node, so a conversion leaves it out."
        "Connect it to an output, or delete it.";
    UnknownSqlFunction "W0223" "Unknown SQL function"
        "No source that this release rests on shows this function in a batch transform."
        "Check the spelling, and validate the transform in an org.";
    DoubtfulFilter "W0224" "Filter can be read two ways"
        "The filter mixes AND and OR without parentheses, leaves a criterion out of its logic, or has a criterion without a value."
        "Spell the filter out.";
    MixedTypes "W0225" "Fields of different types meet"
        "An append or a join key pairs fields of different types. They are converted as Spark would convert them."
        "Give both fields one type.";
    NoForm "E0301" "No form on the other side"
        "The target cannot express this construct, and no exact rewrite is known."
        "Remove or rebuild the construct, or pass --partial to convert the outputs that do not depend on it.";
    NeedsValue "E0302" "Variable needs a value"
        "A Filter or Expression variable holds logic, which no column of a parameter object can carry."
        "Pass --var NAME=VALUE, or set it under [variables].";
    MixedObjects "E0303" "DLOs mixed with DMOs"
        "A transform reads and writes either data lake objects or data model objects."
        "Name objects of one kind under [objects] in the settings.";
    SecurityLost "E0304" "Row-level security would be lost"
        "A data lake object has no security predicate and inherits no sharing."
        "Restrict the object in Data Cloud, then add E0304 to `accept` under [findings].";
    NeedsKey "E0305" "Output needs a primary key"
        "An API body declares each output object with its primary key, and a key is never guessed."
        "Set `key` under [definitions.NAME.outputs.NODE], or pass --project.";
    NeedsName "E0306" "Definition needs a name"
        "Staging objects, parameter objects and API bodies are named after the definition, and this input has no name."
        "Pass --name.";
    MultiValueOutput "E0307" "Multi-value field at an output"
        "Data Cloud objects have no multi-value fields."
        "Reduce the field to one value, or leave it out of the output.";
    NoOutput "E0308" "Nothing is written"
        "The definition has no writeback or output node, so there is nothing to convert."
        "Add an output.";
    NameClash "E0309" "Two things get one Data Cloud name"
        "The naming rule shortens names, and gives these two the same one."
        "Give the true name under [objects] in the settings, or pass --project.";
    NotComputed "E0310" "Rows cannot be computed"
        "The output depends on something that only an org can run, such as a custom node or a forecast, or on more rows than fit the limit."
        "Compare this output in an org, or run the script of `convert --to sql` on Spark.";
    NotCarriedBack "E0311" "Edit cannot be carried back"
        "The edited transform says something that the original DPE cannot be made to say without a guess."
        "Give the setting or the value that the message names, or make the edit in the DPE.";
    ProjectClash "E0312" "Definitions clash"
        "Two definitions of a project have one name, or their transforms would write one object."
        "Rename or remove one of them, or point its output elsewhere under [definitions.NAME.outputs.NODE].";
    Staged "W0401" "Writeback is staged"
        "A transform cannot make this write, so it overwrites a staging object. A companion DPE reads that and writes back."
        "Deploy and run the companion DPE from `dpe-bdt migrate`, as its runbook says.";
    LaggingCopy "W0402" "Reads a copy of what it writes"
        "The DPE read live CRM rows. The transform reads a data stream, which lacks the last run's writes until it is refreshed."
        "Refresh the data stream before each run.";
    Parameter "W0403" "Variable comes from the parameter object"
        "A transform has no variables, so it reads them from the row whose key is `current`. Without that row every output is empty."
        "Load that row before each run, or fix the value with --var NAME=VALUE.";
    DefaultInlined "W0404" "Default value is now fixed"
        "The variable's default is written into the transform, where callers cannot override it."
        "Check what callers pass, and confirm the value with --var or under [variables].";
    MustIngest "W0405" "Source must be ingested"
        "Datasets, CSV files and contexts do not reach Data Cloud through the CRM connection."
        "Ingest the data into the object named, or name another under [objects].";
    GuessedRelationship "W0406" "Related object is a guess"
        "A lookup path names a relationship and not its object."
        "Name the object under [relationships], or pass --project.";
    AssumedText "W0407" "Type is assumed"
        "Neither the definition, the metadata nor its use tells the field's type, so it is taken as Text."
        "Give the type under [objects], or pass --project.";
    CoreRuntime "W0408" "On-demand runtime"
        "The CORE runtime is probably not Spark, and may treat nulls differently."
        "Compare results on rows that hold nulls.";
    Extension "W0409" "Custom node must exist in the target"
        "The node's code lives in the org. Only its name and arguments are converted."
        "Check that the extension is available there.";
    LookupNumbers "W0410" "Lookup brings numbers"
        "Data Cloud documents an unmatched number in a lookup as 0, where DPE gives null."
        "Check what unmatched rows should hold, or use a left outer join.";
    HierarchyShape "W0411" "Hierarchy rests on an assumption"
        "No real export shows what a hierarchical aggregate puts out, or which delimiter a path has by default."
        "Preview the node in the builder.";
    LeftOut "W0412" "Setting is left out"
        "The target has no place for this setting."
        "Set it up again in the org, if it is needed.";
    DoubtfulFunction "W0413" "Function may differ"
        "Salesforce does not document this case, so Spark's behaviour is assumed on both sides."
        "Compare this field on real rows.";
    WriteMode "W0414" "Write mode changes"
        "The target object is not written in the way that the original operation names."
        "Check that the new mode is acceptable.";
    NoKey "W0415" "Output has no primary key"
        "A DPE that writes a Data Cloud object must mark its primary key, and a key is never guessed."
        "Set `key` under [definitions.NAME.outputs.NODE], or pass --project.";
    ConvertedBefore "W0416" "Transform came from a DPE"
        "It uses staging or parameter objects, so the result is a DPE that uses them too, not the original."
        "Pass --base ORIGINAL to carry edits back into the original.";
    Rewritten "W0417" "Rewrite can differ at the edges"
        "The construct is rebuilt from others, which agree with it except in the case that the message names."
        "Check whether that case can occur.";
    NotIngested "W0418" "Field is not ingested"
        "The project's data stream for this object does not carry the field."
        "Add the field to the data stream.";
    UnusedValue "W0419" "Value or setting matches nothing"
        "A value or a setting names something that the definition does not have or, in `migrate`, that no definition has."
        "Correct the name.";
    GuessedName "W0421" "Object name is a guess"
        "No real export shows how Data Cloud names the data lake object of a CRM object with so long a name."
        "Give the true name under [objects], or pass --project.";
    CalledByFlow "W0422" "A Flow calls the DPE"
        "The Flow goes on starting the DPE, and the transform has no variables for it to set."
        "Change the Flow to load the parameters, run the transform and then the companion.";
    Identical "N0423" "Definitions are identical"
        "They give the same rows and write them in the same way."
        "Migrate only one of them, unless both are needed.";
    Unconfirmed "N0420" "Function is unconfirmed"
        "No real export shows this function in the target. An org that lacks it refuses the definition, and gives no wrong rows."
        "Validate the result in an org.";
}

impl Code {
    /// The stable identifier, such as `E0203`.
    pub fn id(self) -> &'static str {
        Self::TEXTS[self as usize][0]
    }

    /// A few words that name the problem.
    pub fn title(self) -> &'static str {
        Self::TEXTS[self as usize][1]
    }

    /// Why it matters.
    pub fn explanation(self) -> &'static str {
        Self::TEXTS[self as usize][2]
    }

    /// What clears it.
    pub fn action(self) -> &'static str {
        Self::TEXTS[self as usize][3]
    }

    /// The level, which the identifier's first letter shows.
    pub fn level(self) -> Level {
        match self.id().as_bytes()[0] {
            b'E' => Level::Error,
            b'W' => Level::Warning,
            _ => Level::Note,
        }
    }

    /// Whether it is about what a conversion does, and not about the definition itself.
    pub(crate) fn is_about_conversion(self) -> bool {
        self.id().as_bytes()[2] == b'4' && self != Code::UnusedValue
    }

    /// The code with this identifier, in any letter case.
    pub fn parse(id: &str) -> Option<Code> {
        Self::ALL.iter().copied().find(|code| code.id().eq_ignore_ascii_case(id.trim()))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl serde::Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
