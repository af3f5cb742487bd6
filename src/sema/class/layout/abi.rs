//! What the ABI asks about a class before laying it out (Itanium C++ ABI, 1.1).
//!
//! Invariant: no answer needs overload resolution, so the size of a class never waits for its functions.

use super::{MAX_ALIGNMENT, POINTER};
use crate::pp::MarkKind;
use crate::sema::prelude::*;

/// The base that shares the class's virtual pointer, and whether it is a virtual one.
pub fn primary_base<'a>(sema: &Sema<'a>, class: &'a Class<'a>) -> Answer<Option<(&'a Class<'a>, bool)>> {
    for base in sema.definition(class)?.bases {
        if !base.is_virtual && sema.is_dynamic(base.class)? {
            return Ok(Some((base.class, false)));
        }
    }
    let (shared, primaries) = virtual_bases_in_graph_order(sema, class)?;
    let mut nearly_empty = List::new();
    for base in shared {
        if sema.is_dynamic(base)? && sema.layout(base)?.base_size == POINTER {
            nearly_empty.push(base);
        }
    }
    Ok(nearly_empty.iter().find(|base| !primaries.contains(base)).or(nearly_empty.first()).map(|&base| (base, true)))
}

/// All virtual bases in inheritance graph order, and those of them that are the primary base of another base.
pub fn virtual_bases_in_graph_order<'a>(
    sema: &Sema<'a>,
    class: &'a Class<'a>,
) -> Answer<(List<&'a Class<'a>>, List<&'a Class<'a>>)> {
    let (mut shared, mut primaries, mut seen) = (List::new(), List::new(), List::new());
    if sema.virtual_bases(class)?.is_empty() {
        return Ok((shared, primaries));
    }
    let mut open: Vec<_> = sema.definition(class)?.bases.iter().rev().collect();
    while let Some(base) = open.pop() {
        shared.extend((base.is_virtual && !shared.contains(&base.class)).then_some(base.class));
        if !seen.contains(&base.class) {
            seen.push(base.class);
            if let Some((primary, true)) = sema.nested(class.at, || primary_base(sema, base.class))? {
                primaries.push(primary);
            }
            open.extend(sema.definition(base.class)?.bases.iter().rev());
        }
    }
    Ok((shared, primaries))
}

/// Whether it is a POD as C++03 defines that. Nothing is put in the tail padding of one.
pub fn is_pod_for_layout<'a>(sema: &Sema<'a>, class: &'a Class<'a>) -> Answer<bool> {
    let definition = sema.definition(class)?;
    let assigns_own_class = |syntax: &ast::Function| match syntax.prototype.parameters {
        [parameter] => names_class(parameter.ty, class.name),
        _ => false,
    };
    let is_provided = |member: &ast::Declaration| match member.kind {
        ast::DeclarationKind::Function(syntax) if syntax.body.is_user_provided() => match syntax.name.key() {
            Key::Constructor | Key::Destructor => true,
            key => key == Key::Operator(Operator::Assign) && member.heads.is_empty() && assigns_own_class(syntax),
        },
        _ => false,
    };
    if !definition.bases.is_empty() || sema.is_polymorphic(class)? || definition.members.iter().any(is_provided) {
        return Ok(false);
    }
    for field in sema.fields(class)? {
        let ty = sema.field_type(field)?.innermost();
        let mut attributes = field.syntax.into_iter().flat_map(|syntax| syntax.attributes);
        let overlaps = attributes.any(|attribute| sema.is_attribute(attribute, "no_unique_address"));
        let is_plain = field.access == Access::Public && !overlaps && !field.has_initializer() && !ty.is_reference();
        if !is_plain
            || !ty.class().map_or(Ok(true), |inner| sema.nested(field.at, || is_pod_for_layout(sema, inner)))?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a parameter's type is written as the class `name`, or as an lvalue reference to it.
fn names_class(ty: &ast::Type, name: Symbol) -> bool {
    match ty {
        ast::Type::Qualified(_, inner) | ast::Type::LvalueReference(inner) => names_class(inner, name),
        ast::Type::Named(written) => written.identifier() == Some(name),
        _ => false,
    }
}

/// The greatest alignment that the `#pragma pack`s before `at` allow.
pub fn pragma_pack(sema: &Sema, at: At) -> u64 {
    let (mut current, mut stack) = (MAX_ALIGNMENT, Vec::new());
    let directives =
        sema.syntax.unit.marks.iter().take_while(|mark| mark.at <= at).filter(|mark| mark.kind == MarkKind::Directive);
    for directive in directives {
        let mut words = sema
            .text(directive.text)
            .split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
            .filter(|word| !word.is_empty())
            .peekable();
        if words.nth(1) != Some(b"pack") {
            continue;
        }
        if words.peek().is_none() {
            current = MAX_ALIGNMENT;
        }
        for word in words {
            match (word, crate::lex::literal::integer(word)) {
                (b"push", _) => stack.push(current),
                (b"pop", _) => current = stack.pop().unwrap_or(MAX_ALIGNMENT),
                (_, Ok((value @ (1 | 2 | 4 | 8 | 16), _))) => current = value as u64,
                _ => {}
            }
        }
    }
    current
}
