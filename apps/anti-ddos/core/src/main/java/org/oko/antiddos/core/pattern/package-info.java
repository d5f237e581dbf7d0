/** Signatures of any packets, in our own words: what they say, their text and what they match. Imports only lib. */
package org.oko.antiddos.core.pattern;
