/** {@code oko demo}: boots the whole system, sends traffic through it, and reports what got through. */
package org.oko.lab.demo;
