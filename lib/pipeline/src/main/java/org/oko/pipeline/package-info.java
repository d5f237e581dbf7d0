/**
 * What an app wants on a switch (stages, programs, rules) and the means to run that offline. Plain Java: it may import
 * {@code org.oko.bpf} and {@code org.oko.packet}, and nothing of OpenDaylight.
 */
package org.oko.pipeline;
