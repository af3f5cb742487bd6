//! Types, template arguments and entities as text, in clang's style.
//!
//! A type is printed in two halves, before and after the place of a declarator's name, as in `int (*` and `)(int)`.
//!
//! Invariant: the work is bounded. Types share their parts, so one may be exponentially long; the text is then cut.

use std::fmt::Display;

use super::prelude::*;

/// About how many bytes are printed, and how many parts are visited.
const BUDGET: usize = 2000;

impl<'a> Sema<'a> {
    pub fn show_type(&self, ty: Ty<'a>) -> String {
        self.printed(|printer| printer.ty(ty))
    }

    /// What overload resolution sees of an argument: `int lvalue`, `{int, double}` or `overloaded f`.
    pub fn show_expr_type(&self, expr: &Expr<'a>) -> String {
        self.printed(|printer| printer.expr_type(expr))
    }

    /// Qualified and with template arguments, but without parameters.
    pub fn function_name(&self, function: &'a Function<'a>) -> String {
        self.printed(|printer| printer.function_name(function))
    }

    /// With parameters and qualifiers.
    pub fn show_function(&self, function: &'a Function<'a>) -> String {
        self.printed(|printer| printer.function(function))
    }

    pub fn variable_name(&self, variable: &'a Variable<'a>) -> String {
        self.printed(|printer| printer.variable(variable))
    }

    pub fn key_name(&self, key: Key) -> String {
        self.printed(|printer| printer.key(key))
    }

    /// With no qualifier.
    pub fn show_name(&self, name: Symbol) -> String {
        String::from_utf8_lossy(self.text(name)).into_owned()
    }

    fn printed(&self, print: impl FnOnce(&mut Printer<'_, 'a>)) -> String {
        let mut printer = Printer { sema: self, text: String::new(), visits: 0, is_cut: false };
        print(&mut printer);
        if printer.is_cut { printer.text + "..." } else { printer.text }
    }
}

struct Printer<'s, 'a> {
    sema: &'s Sema<'a>,
    text: String,
    visits: usize,
    is_cut: bool,
}

impl<'a> Printer<'_, 'a> {
    fn put(&mut self, text: impl Display) {
        self.is_cut |= self.text.len() > BUDGET;
        if !self.is_cut {
            self.text += &text.to_string();
        }
    }

    /// One level of a recursion, if the budget allows it.
    fn visit(&mut self, print: impl FnOnce(&mut Self)) {
        self.visits += 1;
        self.is_cut |= self.visits > 2 * BUDGET;
        if !self.is_cut {
            crate::with_stack(|| print(self));
        }
    }

    fn list<T>(&mut self, open: &str, items: impl IntoIterator<Item = T>, close: &str, print: impl Fn(&mut Self, T)) {
        self.put(open);
        for (index, item) in items.into_iter().take(BUDGET).enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            self.visit(|printer| print(printer, item));
        }
        self.put(close);
    }

    /// Separates a word from what follows it.
    fn space(&mut self) {
        if !self.text.ends_with(['*', '&', '(', ' ']) {
            self.put(' ');
        }
    }

    fn name(&mut self, name: Symbol) {
        self.put(String::from_utf8_lossy(self.sema.text(name)));
    }

    fn ty(&mut self, ty: Ty<'a>) {
        self.before(ty);
        if ty.is_function() {
            self.space();
        }
        self.after(ty);
    }

    fn before(&mut self, ty: Ty<'a>) {
        self.visit(|printer| match *ty.kind() {
            Type::Pointer(inner) => printer.indirection(inner, ty.cv, |printer| printer.put('*')),
            Type::LvalueReference(inner) => printer.indirection(inner, ty.cv, |printer| printer.put('&')),
            Type::RvalueReference(inner) => printer.indirection(inner, ty.cv, |printer| printer.put("&&")),
            Type::MemberPointer(class, member) => printer.indirection(member, ty.cv, |printer| {
                printer.ty(class);
                printer.put("::*");
            }),
            Type::Array(element, _) => printer.before(element.with(ty.cv)),
            Type::Function(signature) => printer.before(signature.result),
            _ => {
                if !ty.cv.is_empty() {
                    printer.put(format_args!("{} ", qualifiers(ty.cv)));
                }
                printer.specifier(ty);
            }
        });
    }

    fn indirection(&mut self, inner: Ty<'a>, cv: Cv, operator: impl FnOnce(&mut Self)) {
        self.before(inner);
        self.space();
        if inner.is_array() || inner.is_function() {
            self.put('(');
        }
        operator(self);
        self.put(qualifiers(cv));
    }

    fn after(&mut self, ty: Ty<'a>) {
        self.visit(|printer| match *ty.kind() {
            Type::Pointer(inner)
            | Type::LvalueReference(inner)
            | Type::RvalueReference(inner)
            | Type::MemberPointer(_, inner) => {
                if inner.is_array() || inner.is_function() {
                    printer.put(')');
                }
                printer.after(inner);
            }
            Type::Array(element, bound) => {
                match bound {
                    Bound::Unknown => printer.put("[]"),
                    Bound::Known(length) => printer.put(format_args!("[{length}]")),
                    Bound::Dependent(length) => printer.list("[", [length], "]", Self::ty),
                }
                printer.after(element);
            }
            Type::Function(signature) => {
                printer.parameters(&signature);
                printer.put(if signature.noexcept == Noexcept::Yes { " noexcept" } else { "" });
                printer.after(signature.result);
            }
            _ => {}
        });
    }

    /// A type that has no declarator, without its qualifiers.
    fn specifier(&mut self, ty: Ty<'a>) {
        match *ty.kind() {
            Type::Fundamental(fundamental) => self.put(keyword(fundamental)),
            Type::Class(class) => {
                self.home(class.home);
                self.class_name(class);
                class.specializes().into_iter().for_each(|(_, arguments)| self.arguments(arguments));
            }
            Type::Enum(enumeration) => {
                self.home(enumeration.home);
                match enumeration.syntax.name.identifier().filter(|&name| name != sym::EMPTY) {
                    Some(name) => self.name(name),
                    None => self.unnamed("unnamed enum", enumeration.syntax.name.at),
                }
            }
            Type::Vector(element, length) => {
                self.put(format_args!("__attribute__((__vector_size__({length} * sizeof("));
                self.ty(element);
                self.put(")))) ");
                self.ty(element);
            }
            Type::Complex(part) => self.list("_Complex ", [part], "", Self::ty),
            Type::Parameter(index) => self.put(format_args!("type-parameter-0-{index}")),
            Type::Applied(template, arguments) => {
                self.argument(template);
                self.arguments(arguments);
            }
            Type::Expansion(pattern) => self.list("", [pattern], "...", Self::ty),
            Type::Untyped => self.put("auto"),
            _ => self.put("<dependent type>"),
        }
    }

    fn parameters(&mut self, signature: &Signature<'a>) {
        let close = match (signature.variadic, signature.parameters) {
            (false, _) => ")",
            (true, []) => "...)",
            (true, _) => ", ...)",
        };
        self.list("(", signature.parameters.iter().copied(), close, Self::ty);
        self.object_qualifiers(signature.cv, signature.ref_qualifier);
    }

    fn object_qualifiers(&mut self, cv: Cv, ref_qualifier: RefQualifier) {
        if !cv.is_empty() {
            self.put(format_args!(" {}", qualifiers(cv)));
        }
        self.put(match ref_qualifier {
            RefQualifier::None => "",
            RefQualifier::Lvalue => " &",
            RefQualifier::Rvalue => " &&",
        });
    }

    /// The qualifier of a member of `home`, with its final `::`.
    fn home(&mut self, home: Home<'a>) {
        self.visit(|printer| match home {
            Home::Block => {}
            Home::Class(class) if class.is_anonymous() => printer.home(class.home),
            Home::Class(class) => printer.list("", [printer.sema.class_type(class)], "::", Self::ty),
            Home::Namespace(id) => {
                let namespace = printer.sema.syntax.namespace(id);
                let Some(parent) = namespace.parent else { return };
                printer.home(Home::Namespace(parent));
                if namespace.name == sym::EMPTY {
                    printer.put("(anonymous namespace)::");
                } else if !namespace.is_inline {
                    printer.list("", [namespace.name], "::", Self::name);
                }
            }
        });
    }

    fn class_name(&mut self, class: &'a Class<'a>) {
        match class.name {
            _ if class.kernel_loop().is_some() => self.unnamed("kernel loop", class.at),
            _ if class.closure().is_some() => self.unnamed("lambda", class.at),
            sym::EMPTY => self.unnamed(if class.is_union() { "unnamed union" } else { "unnamed struct" }, class.at),
            name => self.name(name),
        }
    }

    fn unnamed(&mut self, what: &str, at: At) {
        let unit = self.sema.syntax.unit;
        let Some(token) = unit.tokens.get(at as usize) else { return self.put(format_args!("({what})")) };
        let place = unit.sources.presumed(unit.sources.site(token.loc));
        let path = unit.sources.names.text(place.name);
        let file = path.rsplit('/').next().unwrap_or_default();
        self.put(format_args!("({what} at {file}:{}:{})", place.line, place.column));
    }

    fn arguments(&mut self, arguments: Args<'a>) {
        self.list("<", flatten(arguments), ">", Self::argument);
    }

    fn argument(&mut self, argument: Arg<'a>) {
        match argument {
            Arg::Type(ty) => self.ty(ty),
            Arg::Value(value, ty) => self.constant(*value, Some(ty)),
            Arg::Template(template) => {
                self.home(template.home);
                self.name(template.name);
            }
            Arg::Pack(elements) => self.arguments(elements),
        }
    }

    /// The parts of an aggregate are printed without their types.
    fn constant(&mut self, value: Constant<'a>, ty: Option<Ty<'a>>) {
        let address_of = if ty.is_some_and(Ty::is_reference) { "" } else { "&" };
        match value {
            Constant::Integer(value) => self.integer(value, ty.unwrap_or(self.sema.int())),
            Constant::Float(bits) => self.put(format_args!("{:?}", f64::from_bits(bits))),
            Constant::Null => self.put("nullptr"),
            Constant::Function(function) => self.list(address_of, [function], "", Self::function_name),
            Constant::Field(field) => {
                self.put('&');
                self.home(Home::Class(field.class));
                self.name(field.name);
            }
            Constant::Address(variable, path) => {
                self.list(address_of, [variable], "", Self::variable);
                path.iter().for_each(|index| self.put(format_args!("[{index}]")));
            }
            Constant::Aggregate(parts) => {
                ty.into_iter().for_each(|ty| self.ty(ty.unqualified()));
                let parts = parts.iter().filter(|&&part| part != Constant::Indeterminate);
                self.list("{", parts, "}", |printer, &part| printer.constant(part, None));
            }
            Constant::Indeterminate => self.put("{}"),
        }
    }

    fn integer(&mut self, value: i128, ty: Ty<'a>) {
        match *ty.kind() {
            Type::Fundamental(Fundamental::Bool) => self.put(value != 0),
            Type::Fundamental(Fundamental::Char) if (0x20..0x7f).contains(&value) => {
                self.put(format_args!("{:?}", char::from(value as u8)))
            }
            Type::Fundamental(Fundamental::UnsignedInt128) => self.put(value as u128),
            Type::Enum(enumeration) => {
                let has_value =
                    |index: &usize| self.sema.enumerator(enumeration, *index).is_ok_and(|(own, _)| own == value);
                let enumerators = enumeration.syntax.enumerators.unwrap_or_default();
                let Some(index) = (0..enumerators.len()).find(has_value) else {
                    self.list("(", [ty.unqualified()], ")", Self::ty);
                    return self.put(value);
                };
                if enumeration.syntax.is_scoped {
                    self.list("", [ty.unqualified()], "::", Self::ty);
                } else {
                    self.home(enumeration.home);
                }
                self.name(enumerators[index].name);
            }
            _ => self.put(value),
        }
    }

    fn expr_type(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::List(elements) => self.list("{", elements.iter().copied(), "}", Self::expr_type),
            ExprKind::Designated(name, value) => {
                self.list(".", [name], " = ", Self::name);
                self.visit(|printer| printer.expr_type(value));
            }
            ExprKind::Overloads(overloads) => self.list("overloaded ", [overloads.key], "", Self::key),
            _ => {
                self.ty(expr.ty);
                self.put(match expr.category {
                    Category::Lvalue => " lvalue",
                    Category::Xvalue => " xvalue",
                    Category::Prvalue => "",
                });
            }
        }
    }

    fn key(&mut self, key: Key) {
        match key {
            Key::Identifier(name) => self.name(name),
            Key::Operator(operator) => {
                let is_word = operator.spelling().starts_with(char::is_alphabetic);
                self.put(format_args!("operator{}{}", if is_word { " " } else { "" }, operator.spelling()));
            }
            Key::Literal(suffix) if self.sema.text(suffix).starts_with(b"\"") => {
                self.list("operator", [suffix], "", Self::name)
            }
            Key::Literal(suffix) => self.list("operator\"\"", [suffix], "", Self::name),
            Key::Guide(name) => self.list("<deduction guide for ", [name], ">", Self::name),
            Key::Conversion => self.put("conversion function"),
            Key::Constructor => self.put("constructor"),
            Key::Destructor => self.put("destructor"),
        }
    }

    fn variable(&mut self, variable: &'a Variable<'a>) {
        self.home(variable.home);
        self.name(variable.name);
        variable.arguments.into_iter().for_each(|arguments| self.arguments(arguments));
    }

    fn function_name(&mut self, function: &'a Function<'a>) {
        if let Some(class) = function.class().filter(|_| function.kernel_loop().is_some()) {
            return self.class_name(class);
        }
        // An implicit guide belongs to a stand-in class, which is nothing to the user.
        self.home(
            function
                .class()
                .filter(|_| matches!(function.key, Key::Guide(_)))
                .map_or(function.home, |class| class.home),
        );
        match (function.key, function.class(), function.syntax()) {
            (Key::Constructor, Some(class), _) => self.class_name(class),
            (Key::Destructor, Some(class), _) => self.list("~", [class], "", Self::class_name),
            (Key::Conversion, _, Some(syntax))
                if function.is_template() && !matches!(function.origin, FunctionOrigin::LambdaConversion(_)) =>
            {
                self.tokens(ast::Span { start: syntax.name.at, end: syntax.name.span.end });
            }
            (Key::Conversion, ..) if let Ok(prototype) = self.sema.prototype(function) => {
                self.list("operator ", [function.deduced.get().unwrap_or(prototype.signature.result)], "", Self::ty);
            }
            (key, ..) => self.key(key),
        }
        if let Some((_, arguments)) = function.specializes() {
            self.put(if self.text.ends_with('<') { " " } else { "" });
            self.arguments(arguments);
        }
    }

    fn function(&mut self, function: &'a Function<'a>) {
        self.function_name(function);
        if function.kernel_loop().is_some() {
            return;
        }
        let written = function.syntax().and_then(|syntax| Some((self.parameter_tokens(syntax)?, syntax.prototype)));
        let prototype =
            if function.is_template() && written.is_some() { None } else { self.sema.prototype(function).ok() };
        match (prototype, written) {
            (Some(prototype), _) => self.parameters(&prototype.signature),
            (None, Some((span, syntax))) => {
                self.tokens(span);
                self.object_qualifiers(syntax.cv, syntax.ref_qualifier);
            }
            (None, None) => self.put("(?)"),
        }
    }

    /// The first parentheses after a function's name.
    fn parameter_tokens(&self, syntax: &ast::Function) -> Option<ast::Span> {
        let tokens = &self.sema.syntax.unit.tokens;
        let (mut start, mut depth) = (None, 0u32);
        for at in syntax.name.span.end..syntax.declarator_end {
            match tokens.get(at as usize)?.sym {
                sym::L_PAREN => (start, depth) = (start.or(Some(at)), depth + 1),
                sym::R_PAREN if depth == 1 => return Some(ast::Span { start: start?, end: at + 1 }),
                sym::R_PAREN => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        None
    }

    fn tokens(&mut self, span: ast::Span) {
        let unit = self.sema.syntax.unit;
        let tokens = unit.tokens.get(span.start as usize..span.end as usize).unwrap_or_default();
        self.put(String::from_utf8_lossy(&crate::lex::spell(&tokens[..tokens.len().min(BUDGET)], &unit.sources.names)));
    }
}

fn qualifiers(cv: Cv) -> &'static str {
    match (cv.contains(Cv::CONST), cv.contains(Cv::VOLATILE)) {
        (false, false) => "",
        (true, false) => "const",
        (false, true) => "volatile",
        (true, true) => "const volatile",
    }
}

fn keyword(fundamental: Fundamental) -> &'static str {
    use Fundamental::*;
    match fundamental {
        Bool => "bool",
        Char => "char",
        SignedChar => "signed char",
        UnsignedChar => "unsigned char",
        Char8 => "char8_t",
        Short => "short",
        UnsignedShort => "unsigned short",
        Char16 => "char16_t",
        WideChar => "wchar_t",
        Char32 => "char32_t",
        Int => "int",
        UnsignedInt => "unsigned int",
        Long => "long",
        UnsignedLong => "unsigned long",
        LongLong => "long long",
        UnsignedLongLong => "unsigned long long",
        Int128 => "__int128",
        UnsignedInt128 => "unsigned __int128",
        Float16 => "_Float16",
        Float => "float",
        Double => "double",
        LongDouble => "long double",
        Float128 => "__float128",
        Void => "void",
        NullPointer => "std::nullptr_t",
    }
}
