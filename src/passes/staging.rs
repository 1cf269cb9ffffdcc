//! Points every sink at a Data Cloud object: its own where a transform can write that, and else a staging object.

use crate::finding::{Code, Findings};
use crate::formula::vocabulary::{DPE, Vocabulary};
use crate::ir::names::{Namer, fold};
use crate::ir::*;
use crate::org::{Org, naming};
use rustc_hash::FxHashMap;

/// How many sources and sinks use each Data Cloud object.
fn count_uses(pipeline: &Pipeline, target: impl Fn(&Origin, &Sink) -> Object) -> FxHashMap<Name, u32> {
    let read = pipeline.sources().map(|(_, source)| source.object.clone());
    let mut uses = FxHashMap::default();
    for object in read.chain(pipeline.sinks().map(|(origin, sink)| target(origin, sink))) {
        *uses.entry(fold(&object.name)).or_default() += 1;
    }
    uses
}

/// Why a transform cannot make this write itself.
fn obstacle(sink: &Sink, uses: u32) -> Option<&'static str> {
    match sink.target.kind {
        ObjectKind::Crm => Some("a CRM object"),
        ObjectKind::Insight => Some("a calculated insight"),
        _ if sink.is_composite => Some("part of a composite writeback"),
        _ if uses > 1 => Some("an object that is also read or is written twice"),
        ObjectKind::Lake | ObjectKind::Model if sink.mode == WriteMode::Update => {
            Some("an update that inserts nothing")
        }
        _ => None,
    }
}

pub fn needs_staging(pipeline: &Pipeline) -> bool {
    let uses = count_uses(pipeline, |_, sink| sink.target.clone());
    let is_plain =
        |sink: &Sink| sink.target.kind.in_data_cloud() && obstacle(sink, uses[&fold(&sink.target.name)]).is_none();
    pipeline.format == Format::Dpe && !pipeline.sinks().all(|(_, sink)| is_plain(sink))
}

pub fn stage(pipeline: &mut Pipeline, org: Org, kind: ObjectKind, findings: &mut Findings) {
    let definition = pipeline.name.clone();
    let copy_of = |target: &Object| match target.kind {
        ObjectKind::Dataset if org.stated_object(target).is_none() => naming::object(&target.name, "", kind),
        _ => org.object(target),
    };
    let read: Vec<_> = pipeline.sources().map(|(_, source)| fold(&source.object.name)).collect();
    let uses = count_uses(pipeline, |_, sink| copy_of(&sink.target));
    pipeline.rewrite(|pipeline, _, mut node| {
        let Op::Sink(sink) = &mut node.op else { return pipeline.keep(node) };
        let (origin, copy) = (&node.origin, copy_of(&sink.target));
        findings.enter(&origin.id);
        let mut stager = Stager { pipeline, sink, origin, input: &mut node.inputs[0], findings };
        stager.check_writable(org);
        let setting = org.output(&definition, &origin.id);
        match (setting.and_then(|setting| setting.name.as_deref()), obstacle(stager.sink, uses[&fold(&copy.name)])) {
            (Some(name), _) => stager.redirect(naming::classify(name), org.key(&definition, &origin.id, name), org),
            (None, Some(obstacle)) => {
                if stager.sink.target.kind == ObjectKind::Crm && read.contains(&fold(&copy.name)) {
                    let message =
                        format!("`{}` writes `{}`, which is read from its stream", origin.id, stager.sink.target.name);
                    stager.findings.add(Code::LaggingCopy, origin.span, message);
                }
                stager.stage(naming::object(&format!("{definition}_{}", origin.id), "", kind), obstacle);
            }
            (None, None) => stager.redirect(copy, setting.and_then(|setting| setting.key.as_deref()), org),
        }
        pipeline.keep(node)
    });
}

/// A free name, by the naming rule, for a field of an object that the conversion adds.
pub fn new_field(name: &str, stems: &mut Namer) -> Name {
    // The platform keeps this prefix for key qualifiers.
    let prefix = if fold(name).starts_with("kq_") { "X" } else { "" };
    stems.fresh(&format!("{prefix}{name}")) + "__c"
}

struct Stager<'a> {
    pipeline: &'a mut Pipeline,
    sink: &'a mut Sink,
    origin: &'a Origin,
    input: &'a mut NodeId,
    findings: &'a mut Findings,
}

impl Stager<'_> {
    fn check_writable(&mut self, org: Org) {
        if self.sink.target.kind == ObjectKind::Document {
            self.findings.add(Code::NoForm, self.origin.span, "a writeback to JSON or to a context has no BDT form");
        }
        if let Some(span) = self.sink.security.filter(|_| !org.settings.findings.accept.contains(&Code::SecurityLost)) {
            self.findings.add(
                Code::SecurityLost,
                span,
                format!("every user could read all rows of `{}`", self.sink.target.name),
            );
        }
    }

    /// Writes `object` from the transform itself.
    fn redirect(&mut self, object: Object, key: Option<&str>, org: Org) {
        let original = std::mem::replace(&mut self.sink.target, object);
        let (name, span) = (self.sink.target.name.clone(), self.origin.span);
        if original.kind.in_data_cloud() {
            self.sink.fields.iter_mut().for_each(|mapping| mapping.target = org.field(&original, &mapping.target));
        } else {
            self.rename_fields();
        }
        let mode = match (self.sink.mode, key.is_some() || original.kind.in_data_cloud()) {
            (_, false) => WriteMode::Overwrite,
            _ if original.kind == ObjectKind::Dataset => WriteMode::Overwrite,
            (WriteMode::Update, true) => WriteMode::Upsert,
            (mode, true) => mode,
        };
        if mode != self.sink.mode {
            let [was, is] = [self.sink.mode, mode].map(|mode| mode.spelling(DPE).unwrap_or_default());
            self.findings.add(Code::WriteMode, span, format!("`{name}` is written by {is}, not by {was}"));
        }
        self.sink.mode = mode;
        for (setting, span) in &self.sink.fragile {
            self.findings.add(Code::LeftOut, *span, format!("`{setting}` is left out of the write to `{name}`"));
        }
        match key {
            Some(key) if !self.sink.set_key(key) => {
                let mapped = self.sink.fields.iter().map(|mapping| mapping.target.as_str());
                self.findings.misspelt(
                    Code::DataCloudRule,
                    span,
                    format!("`{}` does not map the primary key `{key}`", self.origin.id),
                    key,
                    mapped,
                );
            }
            None if !original.kind.in_data_cloud() => self.add_bookkeeping(false),
            _ => {}
        }
    }

    fn stage(&mut self, object: Object, obstacle: &str) {
        super::require_name(self.pipeline, self.findings);
        self.findings.enter(&self.origin.id);
        let (operation, target) = (self.sink.mode.spelling(DPE).unwrap_or_default(), &self.sink.target.name);
        let message = format!("the {operation} of `{target}`, {obstacle}, is staged in `{}`", object.name);
        self.findings.add(Code::Staged, self.origin.span, message);
        self.sink.staged_for =
            Some((std::mem::replace(&mut self.sink.target, object), std::mem::take(&mut self.sink.mode)));
        self.sink.category = Category::Other;
        self.rename_fields();
        self.add_bookkeeping(true);
    }

    fn rename_fields(&mut self) {
        let mut stems = Namer::new(naming::STEM_LIMIT);
        [naming::STAGING_KEY, naming::STAGED_AT].into_iter().for_each(|name| _ = stems.reserve(naming::stem(name)));
        for mapping in &mut self.sink.fields {
            (mapping.target, mapping.role) = (new_field(&mapping.target, &mut stems), FieldRole::Plain);
        }
    }

    /// Adds a primary key that numbers the rows and, for a companion, the time of the run.
    fn add_bookkeeping(&mut self, is_timed: bool) {
        let (span, origin) = (self.origin.span, self.origin.helper("Stage"));
        let mut formula = |name: &str, ty, expr, role: Option<FieldRole>| {
            let column = self
                .pipeline
                .symbols
                .add(Column { role: Role::Helper, ..Column::new(naming::stem(name), ty, span).sized(None, Some(0)) });
            self.sink.fields.extend(role.map(|role| Mapping { column, target: name.into(), role, span }));
            Formula { column, expr, span }
        };
        let mut formulas = vec![formula("Staging_Group", Type::Number, Expr::number(1), None)];
        formulas.extend(is_timed.then(|| {
            formula(naming::STAGED_AT, Type::DateTime, Expr::call(Function::Now, []), Some(FieldRole::Plain))
        }));
        let number = Expr::call(Function::ToText, [Expr::call(Function::RowNumber, [])]);
        let key = formula(naming::STAGING_KEY, Type::Text, number, Some(FieldRole::Key));
        let group = formulas[0].column;
        let window = Some(Window { partition: vec![group], order: vec![(group, Direction::Ascending)] });
        *self.input = self.pipeline.push(Op::compute(formulas), vec![*self.input], origin.clone());
        *self.input =
            self.pipeline.push(Op::Compute(Compute { formulas: vec![key], window }), vec![*self.input], origin);
    }
}
