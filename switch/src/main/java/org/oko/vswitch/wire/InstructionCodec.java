package org.oko.vswitch.wire;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;

/** Reads and writes instructions and actions. */
public final class InstructionCodec {
    public static final int GOTO_TABLE = 1;
    public static final int WRITE_METADATA = 2;
    public static final int APPLY_ACTIONS = 4;
    public static final int OUTPUT = 0;
    /** Bounds the work that one packet can cause, and keeps every rule's statistics within one message. */
    public static final int MAX_ACTIONS = 64;

    private static final int WRITE_ACTIONS = 3;
    private static final int CLEAR_ACTIONS = 5;
    private static final int METER = 6;
    private static final int GROUP = 22;
    private static final int EXPERIMENTER = 0xffff;
    private static final int SEND_MAPS = 1;
    private static final int RUN_STAGES = 2;

    private InstructionCodec() {
    }

    /** Reads to the end of the message. */
    public static Instructions read(In message, int table, boolean inStage, boolean extensions) throws Refusal {
        In in = message.failingWith(ErrorCode.INSTRUCTION_BAD_LENGTH);
        List<FlowAction> actions = List.of();
        long metadata = 0;
        long mask = 0;
        int next = Instructions.STOP;
        Set<Integer> seen = new HashSet<>();
        while (in.remaining() > 0) {
            int type = in.u16();
            In body = element(in);
            if (!seen.add(type)) {
                throw ErrorCode.INSTRUCTION_UNSUPPORTED.because("Instruction " + type + " is given twice");
            }
            switch (type) {
                case GOTO_TABLE -> {
                    body.expectRemaining(4);
                    next = body.u8();
                    if (next <= table || next >= Flow.TABLES && !(inStage && next == Instructions.PASS)) {
                        throw ErrorCode.INSTRUCTION_BAD_TABLE.because("Table " + table + " cannot go to " + next);
                    }
                }
                case WRITE_METADATA -> {
                    body.expectRemaining(20);
                    metadata = body.skip(4).u64();
                    mask = body.u64();
                }
                case APPLY_ACTIONS -> actions = readActions(body.skip(4), extensions);
                case WRITE_ACTIONS, CLEAR_ACTIONS, METER ->
                    throw ErrorCode.INSTRUCTION_UNSUPPORTED.because("Instruction " + type + " is not supported");
                case EXPERIMENTER -> throw ErrorCode.INSTRUCTION_BAD_EXPERIMENTER.because("Unknown experimenter");
                default -> throw ErrorCode.INSTRUCTION_UNKNOWN.because("Unknown instruction " + type);
            }
        }
        Instructions instructions = new Instructions(actions, metadata & mask, mask, next);
        if (instructions.outputsTo(Ports.TABLE)) {
            throw ErrorCode.ACTION_BAD_PORT.because("Only a PACKET_OUT can output to TABLE");
        }
        if (inStage && instructions.runsStages()) {
            throw ErrorCode.ACTION_BAD_ARGUMENT.because("A rule of a stage cannot run the stages");
        }
        return instructions;
    }

    public static List<FlowAction> readActions(In list, boolean extensions) throws Refusal {
        In in = list.failingWith(ErrorCode.ACTION_BAD_LENGTH);
        List<FlowAction> actions = new ArrayList<>();
        while (in.remaining() > 0) {
            int type = in.u16();
            In body = element(in);
            actions.add(switch (type) {
                case OUTPUT -> readOutput(body, extensions);
                case EXPERIMENTER -> readExperimenter(body, extensions);
                case GROUP -> throw ErrorCode.ACTION_BAD_GROUP.because("The switch has no groups");
                default -> throw ErrorCode.ACTION_BAD_TYPE.because("Action " + type + " is not supported");
            });
        }
        if (actions.size() > MAX_ACTIONS) {
            throw ErrorCode.ACTION_TOO_MANY.because(actions.size() + " actions are more than " + MAX_ACTIONS);
        }
        return actions;
    }

    /** Reads a length, which must be a multiple of 8, and returns the bytes that it spans. */
    private static In element(In in) throws Refusal {
        int length = in.u16();
        return in.slice(length % 8 == 0 ? length - 4 : -1);
    }

    private static FlowAction readOutput(In body, boolean extensions) throws Refusal {
        body.expectRemaining(12);
        int port = body.u32();
        boolean reserved = port >= Ports.IN_PORT && port <= Ports.CONTROLLER || port == Ports.HOLD && extensions;
        if (!Ports.isPhysical(port) && !reserved) {
            throw ErrorCode.ACTION_BAD_PORT.because("Cannot output to port " + Ports.name(port));
        }
        int maxLength = body.u16();
        return new FlowAction.Output(port, port == Ports.CONTROLLER ? maxLength : 0);
    }

    private static FlowAction readExperimenter(In body, boolean extensions) throws Refusal {
        if (body.u32() != OpenFlow.EXTENSIONS) {
            throw ErrorCode.ACTION_BAD_EXPERIMENTER.because("Unknown experimenter in an action");
        }
        int subtype = body.u16();
        if (subtype != SEND_MAPS && subtype != RUN_STAGES || !extensions) {
            throw ErrorCode.ACTION_BAD_EXPERIMENTER_TYPE.because("Unknown action, or no capabilities exchange yet");
        }
        body.expectRemaining(6);
        return subtype == RUN_STAGES ? FlowAction.RUN_STAGES : new FlowAction.SendMaps(body.skip(2).u32());
    }

    public static Out write(Out out, Instructions instructions) {
        if (!instructions.actions().isEmpty()) {
            int start = out.size();
            out.u16(APPLY_ACTIONS).u16(0).pad(4);
            instructions.actions().forEach(action -> writeAction(out, action));
            out.patchLength(start + 2, start);
        }
        if (instructions.metadataMask() != 0) {
            out.u16(WRITE_METADATA).u16(24).pad(4).u64(instructions.metadata()).u64(instructions.metadataMask());
        }
        if (instructions.nextTable() != Instructions.STOP) {
            out.u16(GOTO_TABLE).u16(8).u8(instructions.nextTable()).pad(3);
        }
        return out;
    }

    public static Out writeAction(Out out, FlowAction action) {
        return switch (action) {
            case FlowAction.Output(int port, int maxLength) -> out.u16(OUTPUT).u16(16).u32(port).u16(maxLength).pad(6);
            case FlowAction.SendMaps(int maps) ->
                out.u16(EXPERIMENTER).u16(16).u32(OpenFlow.EXTENSIONS).u16(SEND_MAPS).pad(2).u32(maps);
            case FlowAction.RunStages() ->
                out.u16(EXPERIMENTER).u16(16).u32(OpenFlow.EXTENSIONS).u16(RUN_STAGES).pad(6);
        };
    }
}
