package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opendaylight.yangtools.yang.data.impl.codec.TypeDefinitionAwareCodec;
import org.opendaylight.yangtools.yang.model.api.TypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.BinaryTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.BitsTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.BooleanTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.DecimalTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.EmptyTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.EnumTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.Int64TypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.PatternConstraint;
import org.opendaylight.yangtools.yang.model.api.type.RangeRestrictedTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.StringTypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.Uint64TypeDefinition;
import org.opendaylight.yangtools.yang.model.api.type.UnionTypeDefinition;

/**
 * The values of one leaf. The model gives a value its type, never its spelling in YAML, so {@code no}, {@code 022} and
 * {@code 1:2} stay what they are where text is wanted. Equal values come out as equal nodes.
 */
final class LeafType {
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,30}(\\.\\d{1,30})?([eE][-+]?\\d{1,2})?");
    private static final Pattern HEXADECIMAL = Pattern.compile("0[xX]\\p{XDigit}{1,16}");
    private static final Pattern LEADING_ZERO = Pattern.compile("[-+]?0\\d+");
    private static final int QUOTED_CHARACTERS = 80;

    private final String leaf;
    private final TypeDefinition<?> type;
    private final boolean bulkId;
    /** Making one compiles the type's patterns. */
    private final Supplier<TypeDefinitionAwareCodec<?, ?>> codec;

    LeafType(String leaf, TypeDefinition<?> type) {
        this.leaf = leaf;
        this.type = type;
        bulkId = Stream.<TypeDefinition<?>>iterate(type, Objects::nonNull, TypeDefinition::getBaseType)
            .anyMatch(each -> each.getQName().getLocalName().equals("bulk-id"));
        codec = Suppliers.memoize(() -> TypeDefinitionAwareCodec.from(type));
    }

    boolean isBulkId() {
        return bulkId;
    }

    boolean isBinary() {
        return type instanceof BinaryTypeDefinition;
    }

    boolean isEmptyType() {
        return type instanceof EmptyTypeDefinition;
    }

    /** From RFC 7951, for a value that the datastore has checked. */
    JsonNode fromStored(JsonNode value) {
        return switch (type) {
            case RangeRestrictedTypeDefinition<?, ?> number -> node(new BigDecimal(value.asText()));
            case BinaryTypeDefinition binary ->
                value.isBinary() ? value : new BinaryNode(Base64.getMimeDecoder().decode(value.asText()));
            case BitsTypeDefinition bits -> bits(value.asText(), bits);
            case UnionTypeDefinition union -> TextNode.valueOf(value.asText());
            default -> value;
        };
    }

    JsonNode toStored(JsonNode value) {
        boolean wide = type instanceof DecimalTypeDefinition || type instanceof Int64TypeDefinition
            || type instanceof Uint64TypeDefinition;
        if (value.isNumber() && wide) {
            return TextNode.valueOf(value.decimalValue().toPlainString());
        }
        return value.isBinary() ? TextNode.valueOf(value.asText()) : value;
    }

    /** Reads what a user wrote, and refuses it in words that name the leaf and what it takes. */
    JsonNode read(String text) {
        return switch (type) {
            case BooleanTypeDefinition truth -> switch (text.toLowerCase(Locale.ROOT)) {
                case "true" -> BooleanNode.TRUE;
                case "false" -> BooleanNode.FALSE;
                default -> throw refusal(text, "write true or false");
            };
            case RangeRestrictedTypeDefinition<?, ?> number -> node(number(text, number));
            case EnumTypeDefinition choice -> {
                if (choice.getValues().stream().noneMatch(option -> option.getName().equals(text))) {
                    throw refusal(text, "it is one of " + choice.getValues().stream()
                        .map(EnumTypeDefinition.EnumPair::getName).collect(Collectors.joining(", ")));
                }
                yield TextNode.valueOf(text);
            }
            case StringTypeDefinition string -> {
                checkLength(text, string);
                yield decoded(text, () -> hint(string));
            }
            case BitsTypeDefinition bits -> bits(text, bits);
            case UnionTypeDefinition union -> decoded(text, this::typeName);
            default -> TextNode.valueOf(text);
        };
    }

    /** In the model's order. */
    private JsonNode bits(String text, BitsTypeDefinition bits) {
        List<String> known = bits.getBits().stream().map(BitsTypeDefinition.Bit::getName).toList();
        List<String> given = Stream.of(text.split("\\s+")).filter(name -> !name.isEmpty()).toList();
        if (!known.containsAll(given)) {
            throw refusal(text, "it is any of " + String.join(", ", known) + ", with spaces between them");
        }
        return TextNode.valueOf(known.stream().filter(given::contains).collect(Collectors.joining(" ")));
    }

    private BigDecimal number(String text, RangeRestrictedTypeDefinition<?, ?> ranged) {
        if (LEADING_ZERO.matcher(text).matches()) {
            throw refusal(text, "some read a leading 0 as octal, so leave it out");
        }
        int digits = ranged instanceof DecimalTypeDefinition decimal ? decimal.getFractionDigits() : 0;
        BigDecimal number = HEXADECIMAL.matcher(text).matches() ? new BigDecimal(new BigInteger(text.substring(2), 16))
            : NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
        // 1.000 may be a thousand with a separator.
        if (number == null || (digits == 0 ? number : number.stripTrailingZeros()).scale() > digits) {
            throw refusal(text, digits == 0 ? "it is a whole number, in digits alone"
                : "it is a number with at most " + digits + " digits after a point");
        }
        ranged.getRangeConstraint().ifPresent(limit -> {
            var ranges = limit.getAllowedRanges().asRanges();
            if (ranges.stream().noneMatch(range -> end(range.lowerEndpoint()).compareTo(number) <= 0
                    && end(range.upperEndpoint()).compareTo(number) >= 0)) {
                throw refusal(text, "it is from " + ranges.stream()
                    .map(range -> range.lowerEndpoint() + " to " + range.upperEndpoint())
                    .collect(Collectors.joining(" or from ")));
            }
        });
        return number;
    }

    private static BigDecimal end(Object endpoint) {
        return new BigDecimal(endpoint.toString());
    }

    private static JsonNode node(BigDecimal number) {
        BigDecimal plain = number.stripTrailingZeros();
        return plain.scale() > 0 ? new DecimalNode(plain) : JsonNodeFactory.instance.numberNode(plain.toBigInteger());
    }

    private void checkLength(String text, StringTypeDefinition string) {
        int length = text.codePointCount(0, text.length());
        string.getLengthConstraint().filter(limit -> !limit.getAllowedRanges().contains(length)).ifPresent(limit -> {
            var span = limit.getAllowedRanges().span();
            throw refusal(text, "it has " + span.lowerEndpoint() + " to " + span.upperEndpoint() + " characters");
        });
    }

    private JsonNode decoded(String text, Supplier<String> hint) {
        try {
            codec.get().deserialize(text);
            return TextNode.valueOf(text);
        } catch (IllegalArgumentException e) {
            throw refusal(text, hint.get());
        }
    }

    private String hint(StringTypeDefinition string) {
        return string.getPatternConstraints().stream().map(PatternConstraint::getErrorMessage)
            .flatMap(Optional::stream).findFirst()
            .or(() -> string.getPatternConstraints().stream().map(PatternConstraint::getRegularExpressionString)
                .filter(pattern -> pattern.length() <= QUOTED_CHARACTERS / 2).findFirst()
                .map(pattern -> "its pattern is " + pattern))
            .orElseGet(this::typeName);
    }

    /** A leaf with a default or units derives a type of its own name from the one that it names. */
    private String typeName() {
        return "its type is " + Stream.<TypeDefinition<?>>iterate(type, Objects::nonNull, TypeDefinition::getBaseType)
            .map(each -> each.getQName().getLocalName()).filter(name -> !name.equals(leaf)).findFirst().orElse(leaf);
    }

    private IllegalArgumentException refusal(String text, String why) {
        return new IllegalArgumentException(
            "'" + Ascii.truncate(text, QUOTED_CHARACTERS, "...") + "' is not a valid '" + leaf + "': " + why);
    }
}
